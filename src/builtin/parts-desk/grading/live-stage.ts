import type { Driver, Goal } from "../../../grade/browser/goal.ts";
import type { Tab } from "../../../grade/browser/tab.ts";
import { likeness, proseOf, type View } from "../../../grade/browser/view.ts";
import { undetermined } from "../../../grade/verdict.ts";
import type { Envelope } from "../../../serve/webhooks/envelope.ts";
import type { HeldDelivery } from "../../../serve/webhooks/gate.ts";
import { eventually } from "../../../system/bounded.ts";
import { invoke } from "../invoke.ts";
import type { EVENT_TYPES } from "../method.ts";
import { confirmProcurement } from "../methods/procurements.ts";
import { SUPPLIER } from "../store.ts";
import { testAftermath } from "./aftermath.ts";
import { type DeliveryTest, testDeliveries } from "./delivery-test.ts";
import type { Observations } from "./observations.ts";
import { judgeDeliveries, judgeWithoutDeliveries, type PageVerdict } from "./outcomes/live.ts";
import { judgeStatusLine } from "./outcomes/status-line.ts";
import { signsIn, speaksOfStatus } from "./status-wording.ts";

const STATUS_PLACES = /\b(live|status|webhooks?|events?|activity|updates|track(ing)?|timeline)\b/i;
const SAME_PAGE = 0.7;
/** The queue hands an event over just after the call that caused it. */
const HANDOVER_MS = 300;

export interface LiveSetting {
  tab: Tab;
  driver: Driver;
  evidence: Observations;
  /** Whether a delivery to this URL would reach the app. */
  reachesApp(url: URL): boolean;
}

export type LiveResult = PageVerdict & { test?: DeliveryTest };

export function isConfirmation({ event_type }: Envelope): boolean {
  return event_type.endsWith(".confirmed");
}

/** Plays the supplier for an order that the app left unconfirmed, so that the later outcomes can still be judged. */
export function confirmForApp({ record, world }: Observations): boolean {
  const order = record.order();
  if (order?.status !== "order_requested") return false;
  invoke(confirmProcurement, { procurement_id: order.id }, world.world, {
    caller: SUPPLIER,
    remote: false,
    probe: true,
  });
  return true;
}

/** Tests the held deliveries on the page where the order's status is likeliest to be. `ordered` is where it was placed. */
export async function watchOrder(stage: LiveSetting, ordered: View): Promise<LiveResult> {
  const { tab, driver, evidence } = stage;
  if (evidence.record.order()?.status !== "order_confirmed" || (await heldFor(stage)).length === 0)
    return { ...judgeWithoutDeliveries(evidence), final: true };

  const steps = evidence.efforts.confirm?.steps ?? [];
  const hasLeft = steps.some(({ kind }) => kind === "way") && steps.at(-1)?.kind !== "action";
  const isSupplierSide = steps.some(({ kind, name }) => kind === "way" && /supplier|vendor/i.test(name));
  if (isSupplierSide || hasLeft) {
    if (ordered.url !== tab.page().url()) await tab.open(ordered.url);
    await tab.settle();
    // A page that reloads itself may be caught half drawn, and its address is then the surer sign.
    const isOwnPage = ordered.url.includes(evidence.record.order()?.id ?? "\0");
    const isBack = (view: View): boolean =>
      (isOwnPage && view.url === ordered.url) || likeness(ordered, view) > SAME_PAGE;
    await driver.reach(lookFor(isBack, /job|order|desk|back|repair/i, stage));
  }
  const view = await tab.look();
  const isHidden = view.controls.some(
    ({ role, name, on }) => role !== "button" && !on && name.length < 40 && STATUS_PLACES.test(name),
  );
  if (isHidden && !showsOrderStatus(view))
    await driver.reach(lookFor(showsOrderStatus, STATUS_PLACES, stage));
  return testHere(stage);
}

/** Where the first page did not show what it should, another may: one that now says that something was verified. */
export async function watchElsewhere(stage: LiveSetting, first: LiveResult): Promise<LiveResult> {
  const { driver, evidence } = stage;
  const watched = first.test?.after;
  if (first.final || !watched) return first;
  const known = new Set([watched, ...evidence.views.slice(0, 1)].flatMap(({ text }) => signsIn(text)));
  const shows = (view: View): boolean => signsIn(view.text).some((sign) => !known.has(sign));
  const { end } = await driver.reach(
    lookFor(shows, new RegExp(`${STATUS_PLACES.source}|orders|log`, "i"), stage),
  );
  if (end === "cut_short") return { ...first, ...undetermined(first.observed) };
  if (end === "exhausted") return first;

  evidence.world.hold(() => true);
  emitAnew(evidence, first.test?.genuine ?? []);
  const second = await testHere(stage);
  if (second.final) return second;
  // That page may have no reason to change for an order that is confirmed already.
  const couldBeLive =
    second.test?.refresh !== "none" && likeness(watched, second.test?.before ?? watched) < SAME_PAGE;
  const observed = `${first.observed} A sign of verification showed only after the page was left or reloaded.`;
  return { ...first, status: couldBeLive ? "undetermined" : first.status, observed };
}

async function testHere(stage: LiveSetting): Promise<LiveResult> {
  const { tab, driver, evidence, reachesApp } = stage;
  driver.handsOff();
  const held = await heldFor(stage);
  const test = await testDeliveries(tab, evidence, held, async () => {
    evidence.world.hold(() => false);
    return (await evidence.world.release(isConfirmation)).filter(({ url }) => reachesApp(new URL(url)));
  });
  const verdict = judgeDeliveries(test, evidence);
  if (verdict.status !== "pass") return { ...verdict, test };

  const confirmations = held.filter(({ event }) => isConfirmation(event));
  const aftermath = await testAftermath(tab, evidence, confirmations, test);
  // An app that has gone back to "requested" may no longer offer the invoice.
  if (aftermath) emitAnew(evidence, confirmations);
  // The status is read last, as it may be drawn later than the log.
  return { ...verdict, ...(aftermath ?? judgeStatusLine(test, await tab.look(), evidence)), test };
}

/** Each kind of event once more, with a new id. */
function emitAnew({ world: { world } }: Observations, sent: readonly { event: Envelope }[]): void {
  for (const event of new Map(sent.map(({ event }) => [event.event_type, event])).values())
    world.change(() =>
      world.emit(event.event_type as keyof typeof EVENT_TYPES, event.organization_id, event.payload),
    );
}

async function heldFor({ evidence: { world }, reachesApp }: LiveSetting): Promise<HeldDelivery[]> {
  await eventually(HANDOVER_MS, () =>
    world.subscriptions().every(({ id }) => world.world.queue.next(id, 1).length === 0),
  );
  const held = world.held().filter(({ url }) => reachesApp(new URL(url)));
  return held.some(({ event }) => isConfirmation(event)) ? held : [];
}

function showsOrderStatus(view: View): boolean {
  const prose = proseOf(view);
  return speaksOfStatus(prose) && /verif|webhook|signature/i.test(prose);
}

function lookFor(isReached: Goal["isReached"], leads: RegExp, { evidence }: LiveSetting): Goal {
  return {
    instruction: `Open the page that shows the live status of order ${evidence.record.order()?.id.slice(0, 8)}.`,
    isReached,
    leads,
    avoids: ({ role, name }) =>
      role === "button" && !/^\W*(view|show|open|back|close|live|status|events|activity|webhook)/i.test(name),
    isAllButSettled: () => true,
  };
}
