import { isIPv6 } from "node:net";
import { PdeskError, usageError } from "../../system/error.ts";
import { EVERY_ADDRESS } from "../../system/http/listen.ts";
import { doubtAbout } from "./confirm.ts";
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
  /** Lines for stderr, among them the warning that the URL could not be confirmed. */
  onProgress?(message: string): void;
  /** For a server of our own. Without it, any answer that comes through Cloudflare confirms the URL. */
  proof?: Pick<Proof, "path" | "body">;
}

export interface Tunnel extends Connection {
  /** Whether a request to the URL was seen to work. */
  confirmed: boolean;
}

/**
 * Gives a local port a public https URL, with no trailing slash, through a Cloudflare quick tunnel.
 *
 * @example
 * const proof = createProof();
 * await using server = listen(host, 0, (request) => proof.answer(request) ?? app.fetch(request));
 * await using tunnel = await openTunnel({ port: server.port, signal, proof, onProgress: note });
 */
export async function openTunnel(options: TunnelOptions): Promise<Tunnel> {
  const { signal, proof, onProgress = () => undefined } = options;
  const origin = originOf(options);
  const pause = dnsPause(process.env.PDESK_TUNNEL_PAUSE_MS);

  await using untilOpen = new AsyncDisposableStack();
  const connection = untilOpen.use(await connect({ origin, signal, onProgress, env: process.env }));
  onProgress("The tunnel is registered. Waiting for its name to reach DNS.");

  const gone = new AbortController();
  connection.died.then((error) => gone.abort(error));
  const wanted = AbortSignal.any([signal, gone.signal]);
  await sleep(pause, wanted);
  const doubt = await doubtAbout({ url: connection.url, origin, proof, signal: wanted });
  throwIfInterrupted(signal);
  if (gone.signal.reason instanceof PdeskError) throw gone.signal.reason;

  if (doubt)
    onProgress(`warning: The tunnel is registered, but its URL could not be confirmed from here: ${doubt}.`);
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
