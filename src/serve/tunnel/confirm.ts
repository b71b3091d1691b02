import { reasonOf } from "../../system/error.ts";
import { readBody } from "../../system/http/body.ts";
import { sleep } from "./connect.ts";
import type { Proof } from "./proof.ts";

const BUDGET_MS = 2000;
const RETRY_MS = 500;
/** A path that a stranger's server has no route for, so that asking changes nothing there. */
const NEUTRAL_PATH = "/__pdesk/tunnel-check";
const ORIGIN_DOWN = 502;
/** Cloudflare's own errors: 520 to 530. */
const FIRST_EDGE_ERROR = 520;

export interface ConfirmOptions {
  url: string;
  origin: string;
  proof?: Pick<Proof, "path" | "body">;
  signal: AbortSignal;
}

/** Asks the public URL for a moment. Gives the reason to doubt it, or undefined if it works. */
export async function doubtAbout(options: ConfirmOptions): Promise<string | undefined> {
  const signal = AbortSignal.any([options.signal, AbortSignal.timeout(BUDGET_MS)]);
  let doubt = "no answer in time";
  while (!signal.aborted) {
    try {
      const found = await ask({ ...options, signal });
      if (found === undefined) return undefined;
      doubt = found;
    } catch (error) {
      // A name that did not resolve is now cached as missing, so asking again is no use.
      return signal.aborted ? doubt : reasonOf(error);
    }
    await sleep(RETRY_MS, signal);
  }
  return doubt;
}

async function ask({ url, origin, proof, signal }: ConfirmOptions): Promise<string | undefined> {
  const response = await fetch(url + (proof?.path ?? NEUTRAL_PATH), { redirect: "manual", signal });
  const { status, headers } = response;
  if (proof) {
    const body = await readBody(response, Buffer.byteLength(proof.body));
    if (body && Buffer.from(proof.body).equals(body)) return undefined;
  } else await response.body?.cancel();

  // Cloudflare marks every answer, which tells its own from a proxy's or a captive portal's.
  if (!headers.has("cf-ray")) return `something other than Cloudflare answered ${status}`;
  if (status === ORIGIN_DOWN) return `it answered 502, so nothing may be listening at ${origin}`;
  if (status >= FIRST_EDGE_ERROR) return `Cloudflare answered ${status}`;
  return proof ? `something other than this server answered ${status}` : undefined;
}
