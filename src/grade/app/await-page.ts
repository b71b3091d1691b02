import { localUrlOf } from "../../system/http/listen.ts";
import type { Send } from "../../system/process/network/streams.ts";
import { type Listening, listeningSockets } from "../../system/process/sockets.ts";
import type { Tree } from "../../system/process/tree.ts";

const POLL_MS = 80;
const ASK_AGAIN_MS = 250;
/** How long the app must do nothing new before its start is taken to be over. */
const QUIET_MS = 240;
/** The most that is waited for a busy app that has a page, or for a page from one that has another listener. */
const PATIENCE_MS = 5000;
const BUSY_PATIENCE_MS = 30_000;
/** An app that does nothing for this long, or for a third of a longer limit, is not going to start. */
const IDLE_MS = 30_000;

const ANSWER_MS = 10_000;
const MOST_REDIRECTS = 5;

/** How much like the app's page an answer is. */
export const LIKENESS = { silent: 0, answers: 1, succeeds: 2, page: 3 } as const;

export interface PageWait {
  limitMs: number;
  /** Whether any answer will do, as from a back end. */
  hasNoPage?: boolean;
  signal: AbortSignal;
}

interface PageCandidate {
  url: string;
  likeness: number;
}

/**
 * Waits for an app to serve its page. Its parts come up in any order, so the first listener is not believed:
 * a webhook receiver may be up before the page, and a development server before the API behind it.
 */
export async function awaitPage(
  tree: Tree,
  printed: readonly URL[],
  send: Send,
  { limitMs, hasNoPage, signal }: PageWait,
): Promise<PageCandidate | "ended" | "late"> {
  using asker = pageAsker(printed, send);
  const began = performance.now();
  let quiet = { since: began, cpu: 0, shape: "" };
  let answered = { since: began, likeness: 0 };
  for (;;) {
    signal.throwIfAborted();
    const members = tree.members();
    if (members?.length === 0) return "ended";
    const pids = members?.map(({ pid }) => pid) ?? [];
    const sockets = listeningSockets(pids);
    for (const socket of sockets) void asker.ask(socket);

    const now = performance.now();
    const cpu = members?.reduce((sum, member) => sum + member.cpu, 0) ?? 0;
    const shape = JSON.stringify([pids, sockets]);
    if (shape !== quiet.shape || cpu - quiet.cpu > 2) quiet = { since: now, cpu, shape };
    const best = asker.bestOf(sockets);
    if (answered.likeness !== (best?.likeness ?? 0)) answered = { since: now, likeness: best?.likeness ?? 0 };

    const [calm, waited] = [now - quiet.since >= QUIET_MS, now - answered.since];
    const willDo = hasNoPage || best?.likeness === LIKENESS.page;
    if (best && willDo && (calm || waited > PATIENCE_MS)) return best;
    if (best && waited > (calm ? PATIENCE_MS : BUSY_PATIENCE_MS)) return best;
    if (now - began > limitMs || now - quiet.since > Math.max(IDLE_MS, limitMs / 3)) return best ?? "late";
    await Bun.sleep(POLL_MS);
  }
}

interface PageAsker extends Disposable {
  /** Asks a listener for a page, unless it has given one or was asked a moment ago. */
  ask(socket: Listening): Promise<void>;
  /** The best answer so far. Between equals, the one on a port that the app printed. */
  bestOf(sockets: readonly Listening[]): PageCandidate | undefined;
}

function pageAsker(printed: readonly URL[], send: Send): PageAsker {
  const asking = new AbortController();
  const offers = new Map<string, PageCandidate>();
  const pending = new Set<string>();
  const isPrinted = ({ url }: PageCandidate): number =>
    Number(printed.some(({ port }) => port === new URL(url).port));
  return {
    async ask(socket) {
      const origin = originOf(socket);
      if (pending.has(origin) || offers.get(origin)?.likeness === LIKENESS.page) return;
      pending.add(origin);
      offers.set(origin, await offerOf(socket, printed, send, asking.signal));
      setTimeout(() => pending.delete(origin), ASK_AGAIN_MS);
    },
    bestOf: (sockets) =>
      sockets
        .flatMap((socket) => offers.get(originOf(socket)) ?? [])
        .filter(({ likeness }) => likeness > LIKENESS.silent)
        .sort((a, b) => b.likeness - a.likeness || isPrinted(b) - isPrinted(a))[0],
    [Symbol.dispose]: () => asking.abort(),
  };
}

export function originOf({ address, port }: Listening): string {
  return localUrlOf(address, port);
}

/** The best that a listener offers: at `/`, or at an address on its port that the app printed. */
async function offerOf(
  socket: Listening,
  printed: readonly URL[],
  send: Send,
  signal: AbortSignal,
): Promise<PageCandidate> {
  // A socket on `::` nearly always takes IPv4 too, and 127.0.0.1 is what an app expects to be called.
  const sockets = socket.address === "::" ? [{ ...socket, address: "0.0.0.0" }, socket] : [socket];
  const paths = printed.filter(({ port }) => Number(port) === socket.port).map(({ pathname }) => pathname);
  let best: PageCandidate = { url: originOf(socket), likeness: LIKENESS.silent };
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
