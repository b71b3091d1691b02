import type { Tab } from "../../../grade/browser/tab.ts";
import { type Change, changesBetween } from "../../../grade/browser/text-changes.ts";
import type { View } from "../../../grade/browser/view.ts";
import type { HeldDelivery, SeenDelivery } from "../../../serve/webhooks/gate.ts";
import { isAccepted } from "../../../serve/webhooks/post.ts";
import { type BadDelivery, sendBad } from "./bad-deliveries.ts";
import { filesAreAll, type Observations } from "./observations.ts";
import { gainsSign, saysConfirmed } from "./status-wording.ts";

const READS_ORDER = /procurements\.(get|list)$/;
const LOOK_MS = 80;
/** What a page is given to show news that is pushed to it. */
const PUSH_MS = 500;
/** The same where silence will count, since a server may look for news only every few seconds. */
const PATIENT_MS = 3200;
const SLOWEST_REFRESH_MS = 15_000;

/** What an open page did when its app was sent bad deliveries, and then the genuine ones. */
export interface DeliveryTest {
  before: View;
  between: View;
  after: View;
  bad: BadDelivery[];
  /** Whatever showed after the bad ones, even for a moment. */
  badChanges: Change[];
  genuine: SeenDelivery[];
  genuineChanges: Change[];
  /** Whether the app read orders from the API between the confirmation and the genuine deliveries. */
  readEarly: boolean;
  /** Whether the change may be the work of a poll that happened to fall just then. */
  mayBePoll: boolean;
  /** Whether the page took longer to show the genuine ones than it was given for the bad ones. */
  wasSlow: boolean;
  /** Whether it has no way to change by itself, or only a timer too slow to wait for. */
  refresh: "none" | "slow" | "some";
  /** Whether some events had been let through before the test. */
  sawEarlier: boolean;
  touched: boolean;
  waitedMs: number;
  /** How long the page would need to show another delivery. */
  showMs: number;
}

/** Leaves the page untouched throughout. `release` sends the confirmations among the `held` deliveries. */
export async function testDeliveries(
  tab: Tab,
  evidence: Observations,
  held: readonly HeldDelivery[],
  release: () => Promise<SeenDelivery[]>,
): Promise<DeliveryTest> {
  const { record, world } = evidence;
  const began = Date.now();
  const { timers } = await tab.pulse();
  const refreshMs = Math.max(0, ...timers.filter((ms) => ms <= SLOWEST_REFRESH_MS)) + PUSH_MS;
  const isPushed = (): boolean => tab.traffic().isListening();
  const confirmedAt = Date.parse(record.order()?.confirmed_at ?? "");
  const reads = (): number[] =>
    record.calls().flatMap(({ method, at }) => (READS_ORDER.test(method) && at >= confirmedAt ? at : []));
  /** Gives the changes from `from` that show up before the time that `end` gives. */
  const watch = async (from: View, end: (changes: Change[]) => number): Promise<Change[]> => {
    const changes = new Map<string, Change>();
    for (let isLast = false; !isLast; ) {
      isLast = Date.now() >= end([...changes.values()]);
      await Bun.sleep(LOOK_MS);
      // A page that reloads itself is incomplete for a moment.
      const view = await (tab.traffic().isBusy() ? tab.settle() : tab.look());
      for (const change of changesBetween(from.text, view.text)) changes.set(change.added, change);
    }
    return [...changes.values()];
  };

  // What earlier deliveries did must be on the page before anything is put down to these.
  const lastDelivery = world.deliveries.findLast(({ attempt }) => attempt.kind === "answered")?.at ?? 0;
  await Bun.sleep(Math.max(0, lastDelivery + (isPushed() ? PUSH_MS : refreshMs) - Date.now()));
  const before = await tab.settle();

  const bad = await sendBad(held, world.send);
  const badAt = Date.now();
  const anyAccepted = bad.some(({ answer }) => isAccepted(answer));
  // A server that polls must have had its turn before the genuine ones are sent.
  const mayPoll = !filesAreAll(evidence) || evidence.files.holds.has("readingOrders") || reads().length > 0;
  const pushedMs = anyAccepted || mayPoll ? Math.max(refreshMs, PATIENT_MS) : PUSH_MS;
  const badMs = isPushed() ? pushedMs : refreshMs;
  // Nor may a poll's news still be on its way to the page.
  const badChanges = await watch(before, (changes) =>
    anyAccepted && changes.some(gainsSign)
      ? badAt + PUSH_MS
      : Math.max(badAt + badMs, (reads()[0] ?? 0) + refreshMs),
  );
  const between = await tab.settle();
  const readEarly = reads().length > 0;

  const sentAt = Date.now();
  const genuine = await release();
  const limit = Date.now() + Math.max(refreshMs + PUSH_MS, PATIENT_MS);
  let [changedAt, signAt]: (number | undefined)[] = [];
  const genuineChanges = await watch(between, (changes) => {
    if (changes.length > 0) changedAt ??= Date.now();
    if (changes.some(gainsSign)) signAt ??= Date.now();
    if (signAt && saysConfirmed(tab.history.at(-1) ?? between)) return signAt;
    return anyAccepted && badChanges.some(gainsSign) ? sentAt + PUSH_MS : limit;
  });
  const after = await tab.settle();
  const waitedMs = Date.now() - sentAt;

  // Once the app has read the confirmation, only a read that comes too late to be the delivery's doing is suspect.
  const suspectFrom = !readEarly ? sentAt : isPushed() ? sentAt + 2 * PUSH_MS : Number.POSITIVE_INFINITY;
  const firstRead = reads().find((at) => at >= suspectFrom);
  const namesEvent = genuineChanges.some(({ added }) =>
    genuine.some(
      ({ event }) =>
        added.includes(event.message_id.slice(0, 8)) ||
        added.includes(event.event_type.replace(/^\w+\./, "")),
    ),
  );
  let mayBePoll =
    firstRead !== undefined && changedAt !== undefined && firstRead <= (signAt ?? changedAt) && !namesEvent;
  if (mayBePoll && firstRead !== undefined && (readEarly || firstRead - sentAt < refreshMs + PUSH_MS)) {
    // A read that the delivery set off is not followed by more.
    const seen = reads().length;
    await Bun.sleep(Math.max(PATIENT_MS, sentAt - confirmedAt + 2 * PUSH_MS));
    mayBePoll = reads().length > seen;
  }
  const canRefresh = isPushed() || refreshMs > PUSH_MS;
  return {
    ...{ before, between, after, bad, badChanges, genuine, genuineChanges, readEarly, mayBePoll, waitedMs },
    showMs: Math.max(isPushed() ? 0 : refreshMs, (signAt ?? changedAt ?? sentAt) - sentAt + PUSH_MS),
    sawEarlier: lastDelivery > 0,
    wasSlow: (changedAt ?? 0) - sentAt > sentAt - badAt + PUSH_MS,
    refresh:
      timers.some((ms) => ms > SLOWEST_REFRESH_MS) && !isPushed() ? "slow" : canRefresh ? "some" : "none",
    touched:
      (await tab.pulse()).touchedAt > began ||
      (!canRefresh && tab.traffic().loads.some((at) => at > before.at)),
  };
}
