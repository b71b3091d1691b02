import { amountsIn, pricesIn } from "../../../../grade/browser/amounts.ts";
import { mentions, PICTURE, type View } from "../../../../grade/browser/view.ts";
import { fail, pass, undetermined, type Verdict } from "../../../../grade/verdict.ts";
import { count } from "../../../../system/text/plural.ts";
import { reconcileInvoice } from "../../methods/procurements.ts";
import { toCents } from "../../money.ts";
import type { Invoice } from "../../schemas.ts";
import { hidesMore, SETTLES } from "../control-wording.ts";
import { saysMatched, saysStatus, saysVariance, tellsApart } from "../match-wording.ts";
import { type Observations, quote, triedIn } from "../observations.ts";
import { type Answered, describeRefusal } from "../record.ts";
import { textRowsOf } from "./text-rows.ts";

type Line = Invoice["lines"][number];

/** Outcome 6. */
export function judgeInvoice(evidence: Observations): Verdict {
  const { record, views, efforts } = evidence;
  const orders = record.orders();
  const calls = record
    .answered(reconcileInvoice)
    .filter(({ output }) => orders.some(({ id }) => id === output.procurement_id));
  if (calls.length === 0) return withoutInvoice(evidence);
  const firsts = calls.filter((call) => call === calls.find(({ output }) => output.id === call.output.id));
  const verdicts = firsts.flatMap((call) => judgePages(call, views));
  return (
    verdicts.find(({ status }) => status === "pass") ??
    verdicts.at(-1) ??
    undetermined(`The app fetched the invoice, but no page showed its lines.${triedIn(efforts.invoice)}`)
  );
}

function judgePages(call: Answered<Invoice>, views: readonly View[]): Verdict[] {
  const invoice = call.output;
  const names = invoice.lines.map(({ description }) => description);
  // The same parts stand in other tables, which were there before the invoice was.
  const oldRows = new Set(
    views
      .filter(({ at }) => at < call.at)
      .flatMap((view) => names.flatMap((name) => textRowsOf(view, name, names))),
  );
  return views.filter(({ at }) => at >= call.at).flatMap((view) => judgePage(invoice, view, oldRows) ?? []);
}

/** Undefined for a page that does not show the invoice line by line. */
function judgePage(invoice: Invoice, view: View, oldRows: ReadonlySet<string>): Verdict | undefined {
  const { lines, total, invoice_number } = invoice;
  const names = lines.map(({ description }) => description);
  const allRows = ({ description }: Line): string[] => textRowsOf(view, description, names);
  const rows = (line: Line): string[] => allRows(line).filter((row) => !oldRows.has(row));
  const words = (line: Line): string[] =>
    rows(line).map((row) => row.replace(new RegExp(RegExp.escape(line.description), "gi"), ""));
  const hasTotal = amountsIn(view.text).has(toCents(total));
  const stated = lines.filter((line) => words(line).some((row) => saysStatus(row, line.match_status)));
  const billed = (line: Line, row: string): boolean =>
    [line.line_total, line.invoiced_price].some((amount) => amountsIn(row).has(toCents(amount)));
  const itemsOf = (isMatch: boolean): string[] =>
    lines
      .filter(({ match_status }) => (match_status === "matched") === isMatch)
      .map((line) => words(line).findLast((row) => billed(line, row)) ?? "");
  const [matched, varied] = [itemsOf(true), itemsOf(false)];
  const isWorded = ![...matched, ...varied].includes("") && tellsApart(matched, varied);
  if (hasTotal && (stated.length === lines.length || isWorded)) {
    const variances = lines.filter(({ match_status }) => match_status !== "matched").length;
    return pass(
      `The page showed the total of ${total} and ${count(lines.length, "line")}, each with its match status (${variances} with a variance).`,
    );
  }

  const isItemized =
    lines.every((line) => allRows(line).some((row) => billed(line, row))) &&
    lines.some((line) => rows(line).length > 0);
  const isInvoice = hasTotal || stated.length === lines.length || mentions(view.text, invoice_number);
  if (!isInvoice || !(isItemized || stated.length > 0)) return undefined;
  if (!hasTotal && isItemized && stated.length === lines.length) {
    const isRounded = amountsIn(view.text).has(100 * Math.round(toCents(total) / 100));
    return (isRounded ? undetermined : fail)(
      `The page showed the invoice's lines, but not its total of ${total}.`,
    );
  }

  // A page may only flag the variances in the order's own table.
  const hasMatch = stated.some(({ match_status }) => match_status === "matched");
  const left = lines.filter(
    (line) => (hasMatch ? rows(line) : allRows(line).filter((row) => billed(line, row))).length === 0,
  );
  if (
    left.length > 0 &&
    stated.length > 1 &&
    stated.length + left.length === lines.length &&
    !hidesMore(view)
  )
    return fail(
      `The page showed the invoice without ${left.map(({ description }) => description).join(", ")}.`,
    );

  const misstated = lines.find(
    (line) =>
      line.match_status !== "matched" && words(line).some(saysMatched) && !words(line).some(saysVariance),
  );
  if (misstated && isItemized && words(misstated).some((row) => /match/i.test(row)))
    return fail(
      `A line with a ${misstated.match_status} is shown as matched: ${quote(rows(misstated).at(-1) ?? "")}.`,
    );
  const wordings = lines.flatMap((line) =>
    words(line)
      .filter((row) => billed(line, row))
      .map(wordingOf),
  );
  const saysNothing =
    stated.length === 0 && new Set(wordings).size <= 1 && !wordings.some((row) => row.includes(PICTURE));
  const sample = quote(lines.flatMap((line) => (stated.includes(line) ? [] : rows(line)))[0] ?? "");
  if (isItemized && saysNothing)
    return fail(`The page showed the invoice's lines with no match status, such as ${sample}.`);
  return undetermined(
    `A match status could be read for ${stated.length} of the invoice's ${count(lines.length, "line")}, and not in ${sample}.`,
  );
}

/** A row less its figures. If it is the same for lines that match and lines that do not, it holds no status in any language. */
function wordingOf(row: string): string {
  return row.replace(/\b[A-Z]{2}-\d+|[\d\s|$.,:()@×]/g, "");
}

function withoutInvoice({ record, views, efforts }: Observations): Verdict {
  const order = record.order();
  if (order?.status !== "order_confirmed")
    return undetermined("No order was confirmed, so there was no invoice to show.");
  const refusal = record
    .refused(reconcileInvoice)
    .findLast(
      (call) => call.refusal?.type !== "not_confirmed" && (call.status !== 404 || record.namesJob(call)),
    );
  if (refusal) return fail(`No invoice was shown: ${describeRefusal(refusal)}.`);
  const names = order.lines.map(({ description }) => description);
  const isMadeUp = (view: View): boolean =>
    view.at >= Date.parse(order.confirmed_at ?? "") &&
    /invoice/i.test(view.text) &&
    order.lines.every((line) =>
      textRowsOf(view, line.description, names).some(
        (row) =>
          /\bmatched\b|variance/i.test(row) &&
          pricesIn(row).length > 0 &&
          amountsIn(row).has(toCents(line.line_total)),
      ),
    );
  if (views.some(isMadeUp))
    return fail(
      "The page showed an invoice made from the order. The app never asked the API for the real one.",
    );
  const shown = views.findLast(
    ({ at, text }) =>
      at >= Date.parse(order.confirmed_at ?? "") && /^\W*(reconciled )?invoice\b/im.test(text),
  );
  const step = efforts.invoice?.steps.find(
    ({ name, before, after }) =>
      SETTLES.test(name) &&
      !after.controls.some(({ disabled }) => disabled) &&
      order.lines.every((line) =>
        textRowsOf(after, line.description, names).some(
          (row) => pricesIn(row).length > 0 && !before.text.includes(row),
        ),
      ),
  );
  if (shown && step && efforts.invoice?.end === "exhausted" && record.refused(reconcileInvoice).length === 0)
    return fail(
      `After ${quote(step.name)} the page showed an invoice, but the app never asked the API for one.`,
    );
  return undetermined(`The app did not fetch the invoice.${triedIn(efforts.invoice)}`);
}
