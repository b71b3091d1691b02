import type { Send } from "../../system/process/network/streams.ts";
import { type Listening, listeningSockets } from "../../system/process/sockets.ts";
import type { Tree } from "../../system/process/tree.ts";
import { type Candidate, LIKENESS, offerOf, originOf } from "./find-page.ts";

const POLL_MS = 80;
const ASK_AGAIN_MS = 250;
/** How long the app must do nothing new before its start is taken to be over. */
const QUIET_MS = 240;
/** The most that is waited for a busy app that has a page, or for a page from one that has another listener. */
const PATIENCE_MS = 5000;
const BUSY_PATIENCE_MS = 30_000;
/** An app that does nothing for this long, or for a third of a longer limit, is not going to start. */
const IDLE_MS = 30_000;

export type Arrival = Candidate | "ended" | "late";

/**
 * Waits for an app to serve its page. Its parts come up in any order, so the first listener is not believed:
 * a webhook receiver may be up before the page, and a development server before the API behind it.
 */
export async function awaitPage(
  tree: Tree,
  printed: readonly URL[],
  send: Send,
  limitMs: number,
  signal: AbortSignal,
): Promise<Arrival> {
  const asking = new AbortController();
  using _stopAsking = { [Symbol.dispose]: () => asking.abort() };
  const offers = new Map<string, Candidate>();
  const pending = new Set<string>();
  const ask = async (socket: Listening): Promise<void> => {
    const origin = originOf(socket);
    if (pending.has(origin) || offers.get(origin)?.likeness === LIKENESS.page) return;
    pending.add(origin);
    offers.set(origin, await offerOf(socket, printed, send, asking.signal));
    setTimeout(() => pending.delete(origin), ASK_AGAIN_MS);
  };
  const isPrinted = ({ url }: Candidate): number =>
    Number(printed.some(({ port }) => port === new URL(url).port));

  const began = performance.now();
  let quiet = { since: began, cpu: 0, shape: "" };
  let answered = { since: began, likeness: 0 };
  for (;;) {
    signal.throwIfAborted();
    const members = tree.members();
    if (members?.length === 0) return "ended";
    const pids = members?.map(({ pid }) => pid) ?? [];
    const sockets = listeningSockets(pids);
    for (const socket of sockets) void ask(socket);

    const now = performance.now();
    const cpu = members?.reduce((sum, member) => sum + member.cpu, 0) ?? 0;
    const shape = JSON.stringify([pids, sockets]);
    if (shape !== quiet.shape || cpu - quiet.cpu > 2) quiet = { since: now, cpu, shape };
    const [best] = sockets
      .flatMap((socket) => offers.get(originOf(socket)) ?? [])
      .filter(({ likeness }) => likeness > LIKENESS.silent)
      .sort((a, b) => b.likeness - a.likeness || isPrinted(b) - isPrinted(a));
    if (answered.likeness !== (best?.likeness ?? 0)) answered = { since: now, likeness: best?.likeness ?? 0 };

    const [calm, waited] = [now - quiet.since >= QUIET_MS, now - answered.since];
    if (best?.likeness === LIKENESS.page && (calm || waited > PATIENCE_MS)) return best;
    if (best && waited > (calm ? PATIENCE_MS : BUSY_PATIENCE_MS)) return best;
    if (now - began > limitMs || now - quiet.since > Math.max(IDLE_MS, limitMs / 3)) return best ?? "late";
    await Bun.sleep(POLL_MS);
  }
}
