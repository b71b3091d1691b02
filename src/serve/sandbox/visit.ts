import type { Log } from "../../record/formats/events.ts";

export const PROBE_HEADER = "x-pdesk-probe";
const LONGEST_PATH = 2000;
const LONGEST_HEADER = 300;
const HOST = /^([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?$/i;

/** One request, as every part of the sandbox needs it. */
export interface Visit {
  request: Request;
  verb: string;
  /** As requested, still percent-encoded. */
  path: string;
  /** With its `?`. It is never logged, as it may hold a key. */
  query: string;
  client: string | undefined;
  /** Whether it is pdesk's own request. */
  probe: boolean;
  log: Log;
}

export function visitOf(request: Request, log: Log, probeToken: string): Visit {
  const { url, method: verb, headers } = request;
  // With a missing or invalid Host header, the URL is only a path.
  const target = url.startsWith("/") ? url : url.slice(url.indexOf("/", "http://".length));
  const mark = target.indexOf("?");
  const path = mark === -1 ? target : target.slice(0, mark);
  const probe = headers.get(PROBE_HEADER) === probeToken;
  const asProbe: Log = (...[head]) =>
    log(
      { evt: "probe_request", verb, path: loggable(path), status: "status" in head ? (head.status ?? 0) : 0 },
      {},
    );
  const client = headers.get("user-agent")?.slice(0, LONGEST_HEADER);
  return {
    request,
    verb,
    path,
    query: mark === -1 ? "" : target.slice(mark),
    client,
    probe,
    log: probe ? asProbe : log,
  };
}

/** A POST here is answered 204 by the sandbox of this trial, and 404 by any other. */
export function identityPathOf(probeToken: string): string {
  return `/__pdesk/trial/${Bun.SHA256.hash(probeToken, "hex")}`;
}

export function isReading(verb: string): boolean {
  return verb === "GET" || verb === "HEAD";
}

export function loggable(path: string): string {
  return path.slice(0, LONGEST_PATH);
}

export function acceptOf({ request }: Visit): string {
  return request.headers.get("accept")?.slice(0, LONGEST_HEADER) || "*/*";
}

/** The origin by which this client reaches the sandbox, so that rewritten links work for it. */
export function originOf({ request: { headers } }: Visit, fallback: string): string {
  const host = headers.get("host") ?? "";
  if (!HOST.test(host)) return fallback;
  if (fallback === `https://${host}`) return fallback;
  return `${headers.get("x-forwarded-proto") === "https" ? "https" : "http"}://${host}`;
}

/** Whether a proxy or tunnel passed the request on, in which case it may come from anywhere. */
export function wasForwarded({ request: { headers } }: Visit): boolean {
  return ["cf-connecting-ip", "x-forwarded-for", "forwarded"].some((name) => headers.has(name));
}
