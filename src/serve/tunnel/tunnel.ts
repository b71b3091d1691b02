import { isIPv6 } from "node:net";
import { PdeskError, reasonOf, usageError } from "../../system/error.ts";
import { readBody } from "../../system/http/body.ts";
import { EVERY_ADDRESS } from "../../system/http/listen.ts";
import { progress, warn } from "../../system/log.ts";
import { type Connection, connect, sleep, throwIfInterrupted } from "./connect.ts";
import type { Proof } from "./proof.ts";

export { findCloudflared } from "./program.ts";

/** The name reaches DNS seconds after it is printed, and a lookup that comes too soon is cached as a miss. */
const DNS_PAUSE_MS = 4000;
const LONGEST_PAUSE_MS = 60_000;

export interface TunnelOptions {
  port: number;
  /** Where the server is bound. The default is 127.0.0.1. */
  host?: string;
  /** Gives up on opening. An open tunnel is closed by disposing of it. */
  signal: AbortSignal;
  /** For a server of our own. Without it, any answer that comes through Cloudflare confirms the URL. */
  proof?: Pick<Proof, "path" | "body">;
}

export interface Tunnel extends Connection {
  /** Whether a request to the URL was seen to work. */
  confirmed: boolean;
}

const BUDGET_MS = 2000;
const RETRY_MS = 500;
/** A path that a stranger's server has no route for, so that asking changes nothing there. */
const NEUTRAL_PATH = "/__pdesk/tunnel-check";
const ORIGIN_DOWN = 502;
/** Cloudflare's own errors: 520 to 530. */
const FIRST_EDGE_ERROR = 520;

interface ConfirmOptions {
  url: string;
  origin: string;
  proof?: Pick<Proof, "path" | "body">;
  signal: AbortSignal;
}

/**
 * Gives a local port a public https URL, with no trailing slash, through a Cloudflare quick tunnel.
 *
 * @example
 * const proof = createProof();
 * await using server = listen(host, 0, (request) => proof.answer(request) ?? app.fetch(request));
 * await using tunnel = await openTunnel({ port: server.port, signal, proof });
 */
export async function openTunnel(options: TunnelOptions): Promise<Tunnel> {
  const { signal, proof } = options;
  const origin = originOf(options);
  const pause = dnsPause(process.env.PDESK_TUNNEL_PAUSE_MS);

  await using untilOpen = new AsyncDisposableStack();
  const connection = untilOpen.use(await connect({ origin, signal, env: process.env }));
  progress("The tunnel is registered. Waiting for its name to reach DNS.");

  const gone = new AbortController();
  connection.died.then((error) => gone.abort(error));
  const wanted = AbortSignal.any([signal, gone.signal]);
  await sleep(pause, wanted);
  const doubt = await doubtAbout({ url: connection.url, origin, proof, signal: wanted });
  throwIfInterrupted(signal);
  if (gone.signal.reason instanceof PdeskError) throw gone.signal.reason;

  if (doubt) warn(`The tunnel is registered, but its URL could not be confirmed from here: ${doubt}.`);
  untilOpen.move();
  return { ...connection, confirmed: doubt === undefined };
}

function originOf({ host = "127.0.0.1", port }: TunnelOptions): string {
  if (port === 0)
    throw usageError("bad_port", "Port 0 cannot be tunnelled.", "Give the port that your server listens on.");
  const bare = host.replace(/^\[(.*)\]$/, "$1");
  const name = EVERY_ADDRESS.get(bare) ?? bare;
  if (isIPv6(name)) return `http://[${name}]:${port}`;
  if (/^\w[\w.-]*$/.test(name)) return `http://${name}:${port}`;
  throw usageError(
    "bad_host",
    `"${host}" is not a host.`,
    "Give a name or an address, such as localhost or ::1.",
  );
}

function dnsPause(setting: string | undefined): number {
  if (!setting) return DNS_PAUSE_MS;
  if (/^\d+$/.test(setting) && Number(setting) <= LONGEST_PAUSE_MS) return Number(setting);
  const remedy = `Give milliseconds from 0 to ${LONGEST_PAUSE_MS}.`;
  throw usageError("bad_pause", `PDESK_TUNNEL_PAUSE_MS is "${setting}".`, remedy);
}

/** Asks the public URL for a moment. Gives the reason to doubt it, or undefined if it works. */
async function doubtAbout(options: ConfirmOptions): Promise<string | undefined> {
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
