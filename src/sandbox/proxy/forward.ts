import type { Fault } from "../../formats/events.ts";
import { isLoopbackHost } from "../../http/hosts.ts";
import { passedHeaders } from "../../http/passed-headers.ts";
import { isReading, PROBE_HEADER, type Visit } from "../visit.ts";

const ANSWER_TIMEOUT_MS = 120_000;

export interface Forwarding {
  verb?: string;
  /** In place of the request's own stream, where that has been read. */
  body?: Uint8Array;
  /** Asks for an uncompressed answer, because pdesk has to read it. */
  readable?: boolean;
  keepHost?: boolean;
}

/** Passes a request on as it came. Undefined where the upstream gave no answer. */
export async function forward(
  { request, verb: own }: Visit,
  url: string,
  { verb = own, body, readable, keepHost }: Forwarding = {},
): Promise<Response | undefined> {
  const headers = passedHeaders(request.headers, keepHost ? [PROBE_HEADER] : ["host", PROBE_HEADER]);
  if (readable || !headers.has("accept-encoding")) headers.set("accept-encoding", "identity");
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), ANSWER_TIMEOUT_MS);
  try {
    return await fetch(url, {
      method: verb,
      headers,
      body: isReading(verb) ? undefined : (body ?? request.body),
      redirect: "manual",
      decompress: false,
      // A test server may close an idle connection just as it is reused, which would look like an outage.
      keepalive: false,
      proxy: isLoopbackHost(new URL(url).hostname) ? false : undefined,
      signal: AbortSignal.any([patience.signal, request.signal]),
    });
  } catch {
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}

/** An answer that says nothing about the agent's request. 502 to 504 are how a gateway reports a server that is down. */
export function faultOf({ status }: Response): Fault | undefined {
  if (status >= 502 && status <= 504) return "upstream_down";
  return status === 429 ? "rate_limited" : undefined;
}
