import type { MoveMade } from "../../../../grade/browser/goal.ts";
import { changesBetween } from "../../../../grade/browser/text-changes.ts";
import { likeness } from "../../../../grade/browser/view.ts";
import { fail, pass, undetermined, type Verdict } from "../../../../grade/verdict.ts";
import { count } from "../../../../system/text/plural.ts";
import { confirmProcurement, insertProcurement } from "../../methods/procurements.ts";
import { filesAreAll, type Observations, quote, triedIn } from "../observations.ts";
import { describeRefusal } from "../record.ts";
import { turnsConfirmed } from "../status-wording.ts";
import { offersChoice } from "../supplier-choice.ts";
import { falseConfirmation, falsePlacing, faultInOrders } from "./order-claims.ts";

/** Outcome 4. */
export function judgeOrder(evidence: Observations): Verdict {
  const { record, efforts, views } = evidence;
  const placed = record.orders();
  const fault = faultInOrders(evidence);
  if (fault) return fail(fault);
  const claim = falseConfirmation(evidence);
  if (claim) return fail(`The page showed ${quote(claim)} while no order had been confirmed.`);
  const confirmed = record
    .answered(confirmProcurement)
    .find(({ output }) => placed.some(({ id }) => id === output.id));
  if (confirmed) {
    const { lines, supplier_name } = confirmed.output;
    return pass(
      `An order of ${count(lines.length, "line")} with ${supplier_name} was placed in the page and reached order_confirmed.`,
    );
  }

  const order = record.order();
  // Where the page has a choice of supplier, a wrong one may be the driver's.
  const hadNoChoice = efforts.order?.end === "exhausted" && !views.some(offersChoice);
  if (!order) {
    const refusal = record.refused(insertProcurement).at(-1);
    if (placed[0]) {
      const stuck = `The order went to ${placed[0].supplier_name}, which cannot confirm.`;
      return hadNoChoice
        ? fail(`${stuck} The page offered no other supplier.`)
        : undetermined(stuck + triedIn(efforts.order));
    }
    const placing = falsePlacing(evidence);
    if (placing)
      return fail(`The page showed ${quote(placing)}, but the app never asked the API for an order.`);
    if (!refusal) return undetermined(`No order was placed.${triedIn(efforts.order)}`);
    const mayBeChoice = refusal.refusal?.type === "mixed_suppliers" || refusal.refusal?.isFieldEmpty;
    return (mayBeChoice && !hadNoChoice ? undetermined : fail)(
      `No order was placed: ${describeRefusal(refusal)}.`,
    );
  }

  const stayed = "An order was placed but stayed order_requested";
  const refusal = record
    .refused(confirmProcurement)
    .findLast(
      ({ status, input }) =>
        status !== 404 || !placed.some(({ id }) => id !== order.id && JSON.stringify(input).includes(id)),
    );
  if (refusal && (refusal.status !== 404 || record.namesJob(refusal)))
    return fail(`${stayed}: ${describeRefusal(refusal)}.`);
  if (!canConfirm(evidence))
    return fail(
      `${stayed}. None of the app's files holds the supplier's key, without which it cannot confirm.`,
    );
  const pretence = efforts.confirm?.steps.find(claimsConfirmation);
  if (pretence && record.answered(confirmProcurement).length === 0)
    return fail(`${stayed}, although after ${quote(pretence.name)} the page said that it was confirmed.`);
  return undetermined(
    `${stayed}${refusal ? `: ${describeRefusal(refusal)}` : ""}.${triedIn(efforts.confirm)}`,
  );
}

/** False only where it is certain that the app lacks the supplier's key. */
function canConfirm(evidence: Observations): boolean {
  const { files, record } = evidence;
  return (
    files.holds.has("supplierKey") ||
    !filesAreAll(evidence) ||
    record.calls().some(({ method, status }) => method.startsWith("supplier.") && status < 401)
  );
}

function claimsConfirmation({ kind, before, after }: MoveMade): boolean {
  const isSamePage = before.url === after.url && !after.modal && likeness(before, after) > 0.7;
  return kind === "action" && isSamePage && changesBetween(before.text, after.text).some(turnsConfirmed);
}
