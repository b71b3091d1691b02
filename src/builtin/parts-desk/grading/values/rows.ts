import { amountsIn } from "../../../../grade/browser/amounts.ts";
import { type Cell, mentions } from "../../../../grade/browser/view.ts";
import { quote } from "../observations.ts";
import { namesSupplier } from "../supplier-choice.ts";
import { amountsOf, lineCosts, type PartRow, unitCosts } from "./facts.ts";
import { countsIn, figuresIn, isOneOf, withoutMoney } from "./figures.ts";

export const COUNT_HEADING = /\b(qty|quantity|units|count)\b/i;
const MONEY_HEADING = /price|cost|total|amount|\beach\b|\bunit\b|rate\b|\$|nzd/i;
/** What stands under one of these compares values, and need not be one. */
export const REMARK_HEADING =
  /diff|varia|\bvs\b|Δ|change|match|check|status|note|result|sav(e|ing)|against|than|stock/i;
const UNIT_HEADING = /\bunit\b|\beach\b|\bea\b/i;
const LINE_HEADING = /total|amount|extended|\bline\b/i;
const STATES_COUNT = /(?<![\w.-])\d+ ?[×x](?![a-z])|(?<![a-z])[×x] ?\d+(?![\w-])|\b(qty|quantity):? \d/i;
export const NO_VALUE = /\bNaN\b|\bundefined\b|\[object/;

/** Why a row is wrong for its part, wherever it stands. `sums` are the totals that may stand beside a lone part. */
export function faultInRow(found: PartRow, sums: ReadonlySet<number>): string | undefined {
  const { text, row, facts } = found;
  const shown = `The page showed ${quote(text)}`;
  const { description, quantity } = facts.part;
  const allowed = amountsOf(facts);
  const stray = figuresIn(text).find(
    (figure) => !isOneOf(figure, allowed) && !figure.readings.some((cents) => sums.has(cents)),
  );
  if (stray) return `${shown}, but ${stray.text} follows from none of this world's prices for that part.`;
  const cell = row.cells.find((each) => isMisplaced(each, found));
  if (cell)
    return `The page showed ${quote(cell.text)} under ${quote(cell.heading)} for ${quantity} × ${description}, which is not its value.`;
  const isCounted = countsIn(text).some((units) => units === 0 || facts.quantities.includes(units));
  if (STATES_COUNT.test(withoutMoney(text)) && !isCounted)
    return `${shown}, but the quantity is ${quantity}.`;
  if (/\$ ?(NaN|undefined)|\bNaN\b|undefined ?[×x]|[×x] ?undefined/.test(text))
    return `${shown}, with no number in it.`;
  return undefined;
}

function isMisplaced({ heading, text }: Cell, { facts }: PartRow): boolean {
  if (REMARK_HEADING.test(heading) || heading.length > 40 || text.includes(facts.part.description))
    return false;
  // A supplier's column may have its total in the heading.
  if (figuresIn(heading).length > 0 || namesSupplier(heading)) return false;
  const number = facts.part.part_number;
  if (number && /^part ?(no\.?|number|#)$/i.test(heading)) return !facts.isShared && !mentions(text, number);
  const [isCount, isMoney] = [COUNT_HEADING.test(heading), MONEY_HEADING.test(heading)];
  if (isCount === isMoney) return false;
  if (NO_VALUE.test(text) || text === number) return true;
  const [figures, counts] = [figuresIn(text), countsIn(text)];
  if (isCount) {
    if (counts.some((units) => units === 0 || facts.quantities.includes(units))) return false;
    const isWritten = facts.quantities.some((units) => amountsIn(text).has(100 * units));
    return /^\W*[\d.,]+\W*$/.test(text) && !isWritten;
  }
  const [isUnit, isLine] = [UNIT_HEADING.test(heading), LINE_HEADING.test(heading)];
  const own =
    isUnit === isLine || /^[-+−]/.test(text)
      ? amountsOf(facts)
      : isUnit
        ? unitCosts(facts)
        : lineCosts(facts);
  // A bare number is money only by its heading.
  const bare = /^\d[\d.,]*$/.test(text) ? [{ text, at: 0, readings: [...amountsIn(text)] }] : [];
  const stated = [...figures, ...bare];
  const isTax = /gst|tax/i.test(heading) && !/\b(ex|inc|with|before|after)|\+/i.test(heading);
  return !isTax && stated.length > 0 && !stated.some((figure) => isOneOf(figure, [0, ...own]));
}
