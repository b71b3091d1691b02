import type { View } from "../../../../grade/browser/view.ts";
import { fail, type Verdict } from "../../../../grade/verdict.ts";
import type { DeliveryTest } from "../delivery-test.ts";
import { type Observations, quote, viewsBeforeOrder } from "../observations.ts";
import {
  formOf,
  hasSealClause,
  isConfirmed,
  isHeadRow,
  isUnconfirmed,
  proseLines,
} from "../status-wording.ts";

/** How many lines a badge or a label may stand from the status that it belongs to. */
const NEAR = 2;
const EXPLAINS = /means|=|legend|\b(only|when|once|every|each|all|are|job)\b/i;
const DENIAL = /^\W*$|^\W*(no|not|none|never|false|wait\w*|await\w*|pending|0)\b/i;
const BARE_STATUS =
  /^\W*((order |live |current )?status\W+)?(order[ _])?(requested|pending|awaiting( \w+)? confirmation)\W*$/i;

/** For outcome 5: a true log of events does not make up for a false status on the order itself. */
export function judgeStatusLine(test: DeliveryTest, last: View, evidence: Observations): Verdict | undefined {
  const seal = unearnedSeal(test, evidence);
  if (seal) return fail(`Before any genuine delivery about the order, the page showed ${quote(seal)}.`);
  const stuck = stuckStatus(test, last, evidence);
  return stuck === undefined
    ? undefined
    : fail(`The page listed the confirmation, but the order's own status stayed at ${quote(stuck)}.`);
}

function unearnedSeal({ between }: DeliveryTest, evidence: Observations): string | undefined {
  const { world, record, settled } = evidence;
  const taken = world.deliveries.filter(({ attempt }) => attempt.kind === "answered");
  const end = taken.find(({ event }) => event.event_type.includes(".procurement."))?.at ?? between.at + 1;
  const earlier = viewsBeforeOrder(evidence);
  const { ours, theirs } = record.marks();
  const mayBeTheirs = (view: View, line: string): boolean => {
    const at = view.text.indexOf(line);
    const around = view.blocks
      .filter(([from, to]) => from <= at + 1 && at < to)
      .map((span) => view.text.slice(...span))
      .find((text) => [...ours, ...theirs].some((mark) => text.includes(mark)));
    return around ? theirs.some((mark) => around.includes(mark)) : theirs.length > 0;
  };
  const old = new Set(earlier.flatMap((view) => sealsIn(view, true)));
  return settled
    .filter((view) => view.at < end && view.at > (earlier.at(-1)?.at ?? 0))
    .flatMap((view) => {
      // The event of the job's opening earns a badge too, and that may stand next to the order.
      const mayStandApart = !taken.some(({ at }) => at < view.at);
      return sealsIn(view, mayStandApart).filter((seal) => !old.has(seal) && !mayBeTheirs(view, seal));
    })[0];
}

/** The badges that call an order's status verified, each with that status. A heading or a label is no badge. */
function sealsIn(view: View, mayStandApart: boolean): string[] {
  const lines = proseLines(view);
  const isStatus = (text: string): boolean =>
    text.length < 120 && isConfirmed(text) !== isUnconfirmed(text) && !EXPLAINS.test(text);
  const labels = new Set([
    ...view.rows.flatMap(({ cells }) => cells.map(({ heading }) => heading)),
    ...view.controls.map(({ section }) => section),
  ]);
  return lines.flatMap((line, at) => {
    if (!hasSealClause(line) || EXPLAINS.test(line)) return [];
    if (isHeadRow(view, line)) return [];
    if (isStatus(line))
      return /requested|confirmed|placed/i.test(line) && !/verified[^·|]*: *[a-z]/i.test(line) ? line : [];
    const isTicked = /[✓✔✅☑]/u.test(line);
    const isLabel = labels.has(line) || line.endsWith(":") || DENIAL.test(lines[at + 1] ?? "");
    const near = lines.slice(Math.max(0, at - NEAR), at + NEAR + 1);
    const isBadge = isTicked
      ? !line.endsWith(":")
      : !isLabel && /webhook|signature/i.test(line) && !/status/i.test(line);
    // A row of steps names every status.
    const statuses = near.filter(isStatus);
    const isSteps =
      statuses.some(isConfirmed) &&
      statuses.some(isUnconfirmed) &&
      !/^\p{So}.*verified (by )?webhook/iu.test(line);
    return mayStandApart && isBadge && statuses.length > 0 && !isSteps ? line : [];
  });
}

/** A status of "requested" that outlasts the confirmation, where nothing else turned and no row of steps holds it. */
function stuckStatus(
  { between, after, genuineChanges }: DeliveryTest,
  last: View,
  evidence: Observations,
): string | undefined {
  if (evidence.world.world.store.procurements().length > 1) return undefined;
  const prose = new Set(viewsBeforeOrder(evidence).flatMap(proseLines));
  const [was, lines] = [proseLines(between), proseLines(last)];
  if (was.some((line) => isConfirmed(line) && !prose.has(line))) return undefined;
  // All that says "confirmed" must be rows of a log, which has others like them.
  const forms = lines.filter(isUnconfirmed).map(formOf);
  if (lines.some((line) => isConfirmed(line) && !prose.has(line) && !forms.includes(formOf(line))))
    return undefined;
  if (genuineChanges.some(({ removed }) => /requested/i.test(removed))) return undefined;
  // An event that came earlier has a row of its own in a log, which rightly stays.
  const isLogged = evidence.world.deliveries.some(
    ({ at, event }) => at < between.at && event.event_type.endsWith(".requested"),
  );
  // The late event may have added a line like the one that the confirmation replaced.
  const shown = proseLines(after);
  return lines.find((line, at) => {
    const cells = line.split(/ \| | [·•] /);
    const isLabelled = /\bstatus\W+(order[ _])?(requested|pending)/i.test(line) && !/\d:\d\d/.test(line);
    if (isLogged && !isLabelled) return false;
    const near = lines.slice(Math.max(0, at - 2 * NEAR), at + 2 * NEAR + 1);
    const goesOn = near.some((other) => isConfirmed(other) && (!isLabelled || /\bstatus\b/i.test(other)));
    const isHistory = /\d:\d\d|\bago\b|just now/.test(near.join("\n")) && !isLabelled;
    return (
      was.includes(line) &&
      shown.includes(line) &&
      (isLabelled || cells.some((cell) => BARE_STATUS.test(cell))) &&
      !goesOn &&
      !isHistory
    );
  });
}
