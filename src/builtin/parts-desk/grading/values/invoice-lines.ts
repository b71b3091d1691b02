import { mentions, type View } from "../../../../grade/browser/view.ts";
import { toCents } from "../../money.ts";
import type { Invoice } from "../../schemas.ts";
import { contradicts } from "../match-wording.ts";
import { quote } from "../observations.ts";
import type { PartRow } from "./facts.ts";
import { costsOf, countsIn, figuresIn, isOneOf, withoutMoney } from "./figures.ts";
import { COUNT_HEADING, REMARK_HEADING } from "./rows.ts";

type Line = Invoice["lines"][number];
type Side = "ordered" | "invoiced";

const SIDES: Record<Side, RegExp> = {
  ordered: /\b(order(ed)?|ord|quoted?|expected|agreed|PO)\b/i,
  invoiced: /\b(invoiced?|inv|billed|charged|actual)\b/i,
};
const LABELLED =
  /(?<!(?:\d|than|as|from|vs\.?) )\b(ordered|quoted|invoiced|billed)(?: (?:qty|quantity|price|at))?:? ((?:\d+ ?(?:×|x|@|at) ?)?(?:NZD? ?)?\$?\d[\d,]*(?:\.\d+)?)(?![\d.,]* ?(?:more|less|fewer|short|extra|over|under|higher|lower|above|below|of\b|%))/gi;
/** How far below its last line an invoice's sums may stand. */
const FOOT = 400;

/** The rows of the lists that hold what only an invoice can: a match status, or an amount that was not ordered. */
export function invoiceRows(rows: readonly PartRow[], invoice: Invoice, before: readonly View[]): PartRow[] {
  const isTelling = (found: PartRow): boolean => {
    const line = lineOf(found, invoice);
    if (!line || figuresIn(found.text).length === 0) return false;
    const rivals = found.facts.offers.filter(({ price }) => price !== line.ordered_price);
    const isOffers = rivals.every(({ price }) => holds(found.text, [toCents(price)]));
    if (isOffers || before.some(({ text }) => text.includes(found.text))) return false;
    const headings = found.row.cells.map(({ heading }) => heading).join(" ");
    return (
      /match|varian|differ/i.test(found.text) ||
      /invoiced|billed/i.test(headings) ||
      (line.match_status !== "matched" &&
        line.line_total !== line.ordered_price &&
        holds(found.text, [toCents(line.line_total)]))
    );
  };
  const lists = new Set(rows.filter(isTelling).map(({ row }) => row.list));
  return rows.filter((found) => lists.has(found.row.list) && lineOf(found, invoice));
}

/** Why the `rows` of an invoice on one page, or the sums below them, are not the API's. */
export function faultInInvoice(view: View, rows: readonly PartRow[], invoice: Invoice): string | undefined {
  for (const found of rows) {
    const line = lineOf(found, invoice);
    const isTwice = rows.some(
      (other) => other !== found && other.row.list === found.row.list && other.text === found.text,
    );
    if (isTwice && !found.facts.isShared) return `The page showed the line ${quote(found.text)} twice.`;
    // A summary of the variances may give only what was expected.
    const isWhole = rows.filter(({ row }) => row.list === found.row.list).length > invoice.lines.length / 2;
    const wrong = line && !found.facts.isShared && whatIsWrong(found, line, isWhole);
    if (line && wrong)
      return `The page showed ${quote(found.text)} with the wrong ${wrong}: ${line.ordered_quantity} × ${line.ordered_price} was ordered and ${line.invoiced_quantity} × ${line.invoiced_price} invoiced, which is ${line.match_status}.`;
  }
  return faultInSums(view, rows, invoice);
}

function lineOf({ facts }: PartRow, { lines }: Invoice): Line | undefined {
  return lines.find(({ description }) => description === facts.part.description);
}

function holds(text: string, amounts: readonly number[]): boolean {
  return figuresIn(text).some((figure) => isOneOf(figure, amounts));
}

function valuesOf(line: Line, side: Side): { units: number; unit: number[]; total: number[] } {
  const [units, cents] = [line[`${side}_quantity`], toCents(line[`${side}_price`])];
  return { units, unit: costsOf(cents), total: costsOf(cents, units) };
}

function whatIsWrong({ text, row }: PartRow, line: Line, isWhole: boolean): string | undefined {
  if (contradicts(text.replace(line.description, ""), line.match_status)) return "match status";
  const labelled = [...text.matchAll(LABELLED)].map(([, heading = "", value = ""]) => ({
    heading,
    text: value,
  }));
  const cells = [...row.cells, ...labelled].filter(({ heading }) => !REMARK_HEADING.test(heading));
  for (const cell of cells) {
    const sides = (["ordered", "invoiced"] as const)
      .filter((side) => SIDES[side].test(cell.heading))
      .sort((a, b) => cell.heading.search(SIDES[a]) - cell.heading.search(SIDES[b]));
    // Under "Ordered / Invoiced" each half of the cell is for one side.
    const halves = sides.length > 1 ? cell.text.split(/\/|→|->|\bvs\b/) : [cell.text];
    if (halves.length === sides.length && sides.some((side, at) => isOthers(halves[at] ?? "", line, side)))
      return `value under ${quote(cell.heading)}`;
  }

  if (!isWhole) return undefined;
  // Where nothing says which side a value is, an invoice's line stands for what was invoiced.
  const [ordered, invoiced] = [valuesOf(line, "ordered"), valuesOf(line, "invoiced")];
  const plain = cells.filter(({ heading }) => !SIDES.ordered.test(heading));
  const hasOnly = (pick: (values: typeof ordered) => number[]): boolean =>
    plain.some((cell) => holds(cell.text, pick(ordered))) && !holds(text, pick(invoiced));
  const isSided = (words: RegExp): boolean => words.test(text.replace(/as ordered/gi, ""));
  const crossed = [
    toCents(line.ordered_price) * line.invoiced_quantity,
    toCents(line.invoiced_price) * line.ordered_quantity,
  ];
  if (!isSided(SIDES.ordered)) {
    if (hasOnly(({ unit }) => unit)) return "price";
    const isCount = ({ heading, text }: (typeof cells)[number]): boolean =>
      (COUNT_HEADING.test(heading) || /\d ?[×x@]|[×x] ?\d/.test(withoutMoney(text))) &&
      countsIn(text).includes(ordered.units);
    if (plain.some(isCount) && !countsIn(text).includes(invoiced.units)) return "quantity";
  }
  const totals = plain.filter(({ heading }) => /total|amount/i.test(heading) || !isSided(SIDES.ordered));
  const isStale = totals.some((cell) => holds(cell.text, [...ordered.total, ...crossed]));
  return isStale && ordered.units > 1 && !holds(text, invoiced.total) ? "amount" : undefined;
}

/** Whether a text that should give one side's values gives the other's in their place. */
function isOthers(text: string, line: Line, side: Side): boolean {
  const [own, other] = [valuesOf(line, side), valuesOf(line, side === "ordered" ? "invoiced" : "ordered")];
  const counts = countsIn(text);
  return (
    (counts.includes(other.units) && !counts.includes(own.units)) ||
    (holds(text, other.unit) && !holds(text, [...own.unit, ...own.total])) ||
    (holds(text, other.total) && !holds(text, [...own.unit, ...own.total]))
  );
}

/** Each sum must stand next to its label. A tile may put the label below the amount. */
function faultInSums({ text }: View, rows: readonly PartRow[], invoice: Invoice): string | undefined {
  const number = /\bINV-[\dA-F]{8}\b|\binvoice (?:no\.? |number |#)?(?:undefined|null)\b/i.exec(text)?.[0];
  if (rows.length > 0 && number && !/^INV/.test(number) && !mentions(text, invoice.invoice_number))
    return `The page showed ${quote(number)} for the invoice ${invoice.invoice_number}.`;
  if (rows.length < invoice.lines.length || rows.some(({ facts }) => facts.isShared)) return undefined;
  const start = Math.max(...rows.map(({ row }) => row.span[1]));
  const ends = invoice.lines
    .map(({ description }) => text.indexOf(description, start))
    .filter((at) => at > 0);
  const foot = text.slice(start, Math.min(start + FOOT, ...ends));
  const figures = figuresIn(foot);
  const labels: [name: string, label: RegExp, amount: string][] = [
    ["subtotal", /(?<!order(ed)? )\bsub-? ?total\b/gi, invoice.subtotal],
    ["GST", /(?<=^|\n|[|·•] )(15% )?GST\b(?! (incl|excl))/g, invoice.gst],
    [
      "total",
      /(?<=^|\n|[|·•] )(grand |invoice )?total\b(?![^\n]{0,12}(ex|before|without|order|varia|diff|gst\W*\$))/gi,
      invoice.total,
    ],
  ];
  const isGap = (between: string): boolean =>
    /^[\s|:()@]*((15 ?%|at|NZD?|inc\w*\.? GST|ex\w*\.? GST|due|payable)[\s|:(),]*)*$/i.test(between);
  for (const [name, label, amount] of labels) {
    const beside = [...foot.matchAll(label)].flatMap(({ 0: words, index }) => {
      const after = figures.find(({ at }) => at >= index + words.length);
      const before = figures.findLast(({ at }) => at < index);
      const isAfter = after && isGap(foot.slice(index + words.length, after.at));
      const isOwnLine = isAfter && /^[^\n]*[|:][^\n]*$/.test(foot.slice(index, after.at));
      const isBefore =
        before && !isOwnLine && /^\s*$/.test(foot.slice(before.at + before.text.length, index));
      // A row of sums may have one for each column.
      const rest = isAfter
        ? figures.filter(
            ({ at }) =>
              at >= after.at && /^[^\n\p{L}]*$/u.test(foot.slice(after.at, at).replace(/NZD?/g, "")),
          )
        : [];
      return isAfter ? [...rest, ...(isBefore ? [before] : [])] : [];
    });
    // The lines' own column adds up to the subtotal.
    const right = [amount, ...(name === "total" ? [invoice.subtotal] : [])].map(toCents);
    if (beside[0] && !beside.some((figure) => isOneOf(figure, right)))
      return `The page gave ${beside[0].text} as the invoice's ${name}, which is ${amount}.`;
  }
  return undefined;
}
