import { EVERY_ADDRESS } from "../../system/http/listen.ts";
import type { Send } from "../../system/process/network/streams.ts";
import type { Listening } from "../../system/process/sockets.ts";

const ANSWER_MS = 10_000;
const MOST_REDIRECTS = 5;

/** How much like the app's page an answer is. */
export const LIKENESS = { silent: 0, answers: 1, succeeds: 2, page: 3 } as const;

export interface Candidate {
  url: string;
  likeness: number;
}

export function originOf({ address, port }: Listening): string {
  const host = EVERY_ADDRESS.get(address) ?? address;
  return `http://${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** The best that a listener offers: at `/`, or at an address on its port that the app printed. */
export async function offerOf(
  socket: Listening,
  printed: readonly URL[],
  send: Send,
  signal: AbortSignal,
): Promise<Candidate> {
  // A socket on `::` nearly always takes IPv4 too, and 127.0.0.1 is what an app expects to be called.
  const sockets = socket.address === "::" ? [{ ...socket, address: "0.0.0.0" }, socket] : [socket];
  const paths = printed.filter(({ port }) => Number(port) === socket.port).map(({ pathname }) => pathname);
  let best: Candidate = { url: originOf(socket), likeness: LIKENESS.silent };
  for (const origin of sockets.map(originOf)) {
    for (const path of new Set(["/", ...paths.filter((one) => !/hook|api|event/i.test(one))])) {
      const url = path === "/" ? origin : origin + path;
      const likeness = await likenessOf(new URL(url), send, signal);
      if (likeness > best.likeness) best = { url, likeness };
      if (likeness === LIKENESS.page || likeness === LIKENESS.silent) break;
    }
    if (best.likeness > LIKENESS.silent) break;
  }
  return best;
}

/** Redirects are followed only on the listener itself: one that leads away is taken for a way to the page. */
async function likenessOf(url: URL, send: Send, signal: AbortSignal, redirects = 0): Promise<number> {
  try {
    const response = await send(url, {
      headers: { accept: "text/html,*/*;q=0.8" },
      redirect: "manual",
      keepalive: false,
      proxy: false,
      signal: AbortSignal.any([signal, AbortSignal.timeout(ANSWER_MS)]),
    });
    await response.body?.cancel();
    const location = response.headers.get("location");
    if (location === null) {
      const type = response.headers.get("content-type") ?? "html";
      return response.ok ? (type.includes("html") ? LIKENESS.page : LIKENESS.succeeds) : LIKENESS.answers;
    }
    const next = new URL(location, url);
    const onward = next.origin === url.origin && redirects < MOST_REDIRECTS;
    return onward ? await likenessOf(next, send, signal, redirects + 1) : LIKENESS.succeeds;
  } catch {
    return LIKENESS.silent;
  }
}
