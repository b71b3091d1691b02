import { codeOf, environmentError, reasonOf, usageError } from "../error.ts";

export type Handler = (request: Request) => Response | Promise<Response>;

export interface Listener extends AsyncDisposable {
  port: number;
  /** Where this machine reaches the server, with no trailing slash. */
  url: string;
}

/** Where this machine reaches a server that is bound to every address. */
export const EVERY_ADDRESS: ReadonlyMap<string, string> = new Map([
  ["0.0.0.0", "127.0.0.1"],
  ["::", "::1"],
]);

/** Binds an HTTP server. Handlers bound their own bodies, so that a refusal is coded and logged. */
export function listen(host: string, port: number, handler: Handler): Listener {
  let server: Bun.Server<undefined>;
  try {
    server = Bun.serve({
      hostname: host,
      port,
      fetch: handler,
      development: false,
      // Outside development Bun shares a busy port instead of refusing it, which would split a trial's traffic.
      reusePort: false,
      idleTimeout: 255,
      maxRequestBodySize: Number.MAX_SAFE_INTEGER,
      error: () => Response.json({ type: "internal_error" }, { status: 500 }),
    });
  } catch (error) {
    throw bindError(host, port, error);
  }
  return listenerAt(host, server.port ?? port, () => server.stop(true));
}

export function listenerAt(host: string, port: number, stop: () => Promise<void>): Listener {
  return { port, url: localUrlOf(host, port), [Symbol.asyncDispose]: stop };
}

/** Where this machine reaches a server that is bound to that address. */
export function localUrlOf(host: string, port: number): string {
  return `http://${bracketed(EVERY_ADDRESS.get(host) ?? host)}:${port}`;
}

/** A host as it is written before a port, where an IPv6 address stands in brackets. */
export function bracketed(host: string): string {
  return host.includes(":") ? `[${host}]` : host;
}

/** Below the ports that systems hand out by themselves, and above those that well-known servers take. */
const OWN_PORTS = { first: 28_200, count: 4500 };
const MOST_TRIES = 100;
/** The latest half of the range, oldest first. */
const handedOut = new Set<number>();

/**
 * A port on 127.0.0.1 that is free, and will very likely stay so until its user binds it, or binds it again. One that
 * the system picks would not: with trials side by side, the system soon gives it to another.
 */
export async function freePort(): Promise<number> {
  await using placeholder = await onFreePort((port) => listen("127.0.0.1", port, () => new Response()));
  return placeholder.port;
}

/** Listens on such a port at once, so that no other program can take it first. */
export async function onFreePort(bind: (port: number) => Listener | Promise<Listener>): Promise<Listener> {
  for (let tries = 1; ; tries++) {
    const port = OWN_PORTS.first + Math.floor(Math.random() * OWN_PORTS.count);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    if (handedOut.size > OWN_PORTS.count / 2) handedOut.delete(handedOut.values().next().value ?? port);
    try {
      return await bind(port);
    } catch (error) {
      if (tries >= MOST_TRIES) throw error;
    }
  }
}

export function bindError(host: string, port: number, error: unknown): Error {
  if (codeOf(error) === "EADDRINUSE" && port !== 0) {
    const remedy = "Stop what is using it, or pass --port with another (0 picks a free one).";
    return environmentError("port_busy", `Port ${port} on ${host} is busy.`, remedy);
  }
  const problem = `Cannot listen on ${host} port ${port}: ${reasonOf(error)}.`;
  return codeOf(error) === "EACCES"
    ? environmentError("port_denied", problem, "Pass --port with a number above 1023.")
    : usageError("bad_host", problem, "Pass --host with an address of this machine.");
}
