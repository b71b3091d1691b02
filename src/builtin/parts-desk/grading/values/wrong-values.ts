import { mentions, type View } from "../../../../grade/browser/view.ts";
import { reconcileInvoice } from "../../methods/procurements.ts";
import { type Observations, orderedAt, quote } from "../observations.ts";
import { mentionsRejection, signsIn } from "../status-wording.ts";
import { factsOf, partRows } from "./facts.ts";
import { figuresIn } from "./figures.ts";
import { faultInInvoice, invoiceRows } from "./invoice-lines.ts";
import { faultInOffers } from "./offer-places.ts";
import { othersShown } from "./other-jobs.ts";
import { faultInRow } from "./rows.ts";
import { faultInTotals, sumsOf } from "./totals.ts";

const FOREIGN = /[€£] ?\d|\d ?€|\b(US|AU?|CA)\$|\b(USD|AUD|EUR|GBP|CAD)\b/;
const NO_DATE = /Invalid Date|\b1970-01-|\d\/\d+\/1970\b|\bJan\w*( \d+,)? 1970\b/;

/** The first wrong value that a page showed, by the outcome that it belongs to. */
export type WrongValues = Partial<Record<"parts" | "offers" | "order" | "live" | "invoice", string>>;

/**
 * Compares every page at rest with the world, so that a right view does not hide a wrong one. A line answers for the
 * stage at which it first showed.
 */
export function wrongValues(evidence: Observations): WrongValues {
  const { record, settled, efforts } = evidence;
  const job = factsOf(evidence);
  const sums = sumsOf(job);
  const bills = record
    .answered(reconcileInvoice)
    .filter(({ output }) => record.orders().some(({ id }) => id === output.procurement_id));
  const { ours, theirs } = record.marks();
  const [openedAt, placedAt] = [record.job()?.at ?? 0, orderedAt(evidence)];
  // A person may choose offers in more ways than are added up here.
  const wasDriven = (efforts.job?.steps.length ?? 0) > 0;
  const unbilled = settled.filter(({ at }) => at < (bills[0]?.at ?? 0));
  const wrong: WrongValues = othersShown(evidence);
  const earlier: View[] = [];
  const isOld = (text: string): boolean => earlier.some((view) => view.text.includes(text));

  for (const view of settled.filter(({ text }, at) => text !== settled[at - 1]?.text)) {
    const names = (marks: readonly string[]): boolean => marks.some((mark) => mentions(view.text, mark));
    if (view.at >= openedAt && (names(ours) || !names(theirs))) {
      const bill = bills.findLast(({ at }) => at <= view.at)?.output;
      const rows = partRows(view, job);
      const billed = bill ? invoiceRows(rows, bill, unbilled) : [];
      const stage = view.at < placedAt ? "offers" : billed.length > 0 ? "invoice" : "order";
      for (const found of rows.filter(({ text }) => !isOld(text))) {
        const isPriced = figuresIn(found.text).length > 0 || /\$/.test(found.text);
        // A list that was wrong before the order is still that list when it is drawn again.
        const first = isPriced ? "offers" : "parts";
        const owner = billed.includes(found)
          ? "invoice"
          : stage === "offers" || wrong[first]
            ? first
            : "order";
        wrong[owner] ??= faultInRow(found, sums.all);
      }
      if (stage === "offers") wrong.offers ??= faultInOffers(view, job);
      if (bill) wrong.invoice ??= faultInInvoice(view, billed, bill);
      const isKnown = (line: string): boolean =>
        isOld(line) ||
        theirs.some((mark) => mentions(line, mark)) ||
        rows.some(({ text }) => text.includes(line));
      if (wasDriven) wrong[stage] ??= faultInTotals(view, job, sums, isKnown);
      const foreign = view.text.split("\n").find((line) => FOREIGN.test(line) && !isOld(line));
      if (foreign) wrong[stage] ??= `The page showed ${quote(foreign)}, but every amount is in NZD.`;
      const undated = view.text
        .split("\n")
        .find((line) => NO_DATE.test(line) && !isOld(line) && !mentionsRejection(line.replace(NO_DATE, "")));
      if (undated)
        wrong[signsIn(undated).length > 0 ? "live" : stage] ??=
          `The page showed ${quote(undated)}, with a date that the API never gave.`;
    }
    earlier.push(view);
  }
  return wrong;
}
