import type { Goal } from "../../../grade/browser/goal.ts";
import type { Tab } from "../../../grade/browser/tab.ts";
import { fail, type Verdict } from "../../../grade/verdict.ts";
import { ADDED_PART, SECOND_PART } from "./car.ts";
import { goalsFor, typedIn } from "./goals.ts";
import { confirmForApp, isConfirmation, type LiveSetting, watchElsewhere, watchOrder } from "./live-stage.ts";
import type { Milestone } from "./observations.ts";
import { doubtReload } from "./outcomes/detour.ts";
import { judgeInvoice } from "./outcomes/invoice.ts";
import { judgeOffers } from "./outcomes/offers.ts";
import { judgeOrder } from "./outcomes/order.ts";
import { faultInList, judgeParts } from "./outcomes/parts.ts";
import { faultInSplitOrder } from "./split-order.ts";
import { wrongValues } from "./values/wrong-values.ts";

const SLOWEST_POLL_MS = 6000;
const REDRAW_MS = 1000;

export interface Walk extends LiveSetting {
  /** Takes the screenshot for an outcome, in place of any earlier one. */
  picture(outcome: number): Promise<void>;
}

/** Whether a job could be opened. */
export async function openJob(walk: Walk): Promise<boolean> {
  await reach(walk, "job");
  return walk.evidence.record.job() !== undefined;
}

/** Takes an open job as far as it goes, and gives the verdicts on outcomes 2 to 6. */
export async function finishJob(walk: Walk): Promise<Verdict[]> {
  const { evidence, tab, picture } = walk;
  await reach(walk, "parts");
  await reach(walk, "part");
  evidence.typed.push(...typedIn(evidence.efforts.part, ADDED_PART, evidence));
  // An app that keeps the list that the job was opened with loses the first addition to the second.
  if (evidence.typed.length > 0) await reach(walk, "secondPart");
  evidence.typed.push(...typedIn(evidence.efforts.secondPart, SECOND_PART, evidence));
  if (faultInList(evidence)) await awaitRedraw(tab);
  await picture(2);
  await reach(walk, "offers");
  await picture(3);
  await reach(walk, "order");
  const ordered = await tab.settle();
  if (evidence.record.order()) await reach(walk, "confirm");
  await picture(4);
  const standIn = confirmForApp(evidence) ? " pdesk had confirmed the order in the supplier's place." : "";

  const first = await watchOrder(walk, ordered);
  await picture(5);
  evidence.world.hold(() => false);
  await evidence.world.release(() => true);
  if (evidence.record.order()) await reach(walk, "invoice");
  await picture(6);
  const wrong = wrongValues(evidence);
  const invoice = unless(wrong.invoice, doubtReload(evidence, "invoice", judgeInvoice(evidence)));
  const live = await watchElsewhere(walk, first);
  if (live.test !== first.test) await picture(5);

  const later = [unless(wrong.live, live), invoice].map(({ status, observed }) => ({
    status,
    observed: observed + standIn,
  }));
  const offers = doubtReload(evidence, "offers", judgeOffers(evidence));
  const parts = unless(wrong.parts, judgeParts(evidence));
  const order = unless(wrong.order, judgeOrder(evidence));
  // It changes the job, so it comes after all else has been judged.
  const split = order.status === "pass" ? await faultInSplitOrder(tab, evidence) : undefined;
  if (split) await picture(4);
  return [parts, unless(wrong.offers, offers), unless(split, order), ...later];
}

/** A page may show a change only at its next poll. */
async function awaitRedraw(tab: Tab): Promise<void> {
  const { timers } = await tab.pulse();
  await Bun.sleep(Math.max(0, ...timers.filter((ms) => ms <= SLOWEST_POLL_MS)) + REDRAW_MS);
  await tab.settle();
}

function unless(wrongValue: string | undefined, verdict: Verdict): Verdict {
  return wrongValue === undefined || verdict.status === "fail" ? verdict : fail(wrongValue);
}

async function reach({ tab, driver, evidence, reachesApp }: Walk, stage: Milestone): Promise<void> {
  // Events are kept for the test of outcome 5, unless the app seems to be waiting for one.
  const nudge: Goal["nudge"] = async () => {
    const sent = await evidence.world.release((event) => !isConfirmation(event));
    return sent.some(({ url }) => reachesApp(new URL(url)));
  };
  evidence.efforts[stage] = await driver.reach(goalsFor(evidence, nudge)[stage]);
  if (evidence.settled.at(-1)?.text !== tab.history.at(-1)?.text) await tab.settle();
}
