import type { View } from "../../../../grade/browser/view.ts";
import { SUPPLIERS } from "../../catalogue.ts";
import { gstOn, sumOf, toAmount, toCents } from "../../money.ts";
import type { Offer } from "../../schemas.ts";
import { quote } from "../observations.ts";
import type { JobFacts, PartFacts } from "./facts.ts";
import { figuresIn, gapsBetween, isOneOf } from "./figures.ts";

/** Every choice of parts is added up, which doubles with each part. */
const MOST_PARTS = 10;
/** In cents. GST that is rounded for each unit adds up to a little more or less. */
const ROUNDING = 12;

const WITHOUT_GST = /(\b(ex\w*\.?|without|before)|\d (plus|\+))[ -]?(15% )?gst/i;
const WITH_GST = /\b(inc\w*\.?|with)[ -](15% )?gst/i;

type Policy = (offers: readonly Offer[]) => Offer | undefined;

const POLICIES: Policy[] = [
  ...SUPPLIERS.map(
    ({ id }): Policy =>
      (offers) =>
        offers.find(({ supplier_id }) => supplier_id === id),
  ),
  (offers) => offers.find(({ recommended }) => recommended),
  (offers) => offers.toSorted((a, b) => toCents(a.price) - toCents(b.price))[0],
  () => undefined,
];

/** In cents. */
export type Sums = Record<"nets" | "grosses" | "all", ReadonlySet<number>>;

/** The totals that a page may show: of any order or invoice, or of a choice that is partway from one policy to another. */
export function sumsOf({ parts, orders, invoices }: JobFacts): Sums {
  const pairs = POLICIES.flatMap((one, at) => POLICIES.slice(at + 1).map((other) => [one, other]));
  const chosen = pairs.flatMap((pair) =>
    parts
      .slice(0, MOST_PARTS)
      .reduce(
        (sums, facts) => [
          ...new Set(
            sums.flatMap((sum) => pair.map((policy) => sum + priceBy(policy, facts) * facts.part.quantity)),
          ),
        ],
        [0],
      ),
  );
  const billed = [...orders, ...invoices].map(({ subtotal }) => toCents(subtotal));
  const totals = invoices.map(({ total }) => toCents(total));
  const spent = [orders, invoices].map((all) => toCents(sumOf(all.map(({ subtotal }) => subtotal))));
  const nets = new Set([...chosen, ...spent, ...gapsBetween([0, ...billed])]);
  const roundings = Array.from({ length: 2 * ROUNDING + 1 }, (_, at) => at - ROUNDING);
  const taxed = (base: (cents: number) => number): number[] =>
    [...nets].flatMap((cents) => roundings.map((off) => base(cents) + toCents(gstOn(toAmount(cents))) + off));
  const grosses = new Set(taxed((cents) => cents));
  return {
    nets,
    grosses,
    all: new Set([...nets, ...grosses, ...taxed(() => 0), ...gapsBetween([...billed, ...totals])]),
  };
}

/** Why a total on this page is wrong. `isKnown` tells the lines that are not this job's to answer for. */
export function faultInTotals(
  view: View,
  { parts }: JobFacts,
  sums: Sums,
  isKnown: (line: string) => boolean,
): string | undefined {
  const unitSums = POLICIES.flatMap((policy) => {
    const prices = parts.map((facts) => priceBy(policy, facts));
    return prices.includes(0) ? [] : prices.reduce((sum, cents) => sum + cents, 0);
  });
  const names = parts.map(({ part }) => part.description);
  const lines = view.text.split("\n");
  for (const [at, line] of lines.entries()) {
    if (isKnown(line) || names.some((name) => line.includes(name))) continue;
    const figures = figuresIn(line);
    const plain = unitSums.find((cents) => figures.some(({ readings }) => readings.includes(cents)));
    if (plain && !/unit|each/i.test(line) && parts.some(({ part }) => part.quantity > 1))
      return `The page showed ${quote(line)}, but ${toAmount(plain)} is the sum of the unit prices, whatever the quantities.`;
    const label = /\p{L}{4}/u.test(line) ? line : `${lines[at - 1]} ${line}`;
    if (!/total/i.test(label) || /sav(e|ing)|diff|varia|\b(less|more|vs)\b|cheaper|dearer/i.test(label))
      continue;
    // The line above may be the label of the tile before.
    const [isNet, isGross] = [WITHOUT_GST.test(line), WITH_GST.test(line)];
    const right = isNet === isGross ? sums.all : isNet ? sums.nets : sums.grosses;
    const isRight = figures.some((figure) => isOneOf(figure, [...right]));
    if ((figures.length > 0 && !isRight) || /\bNaN\b|\$undefined/.test(line))
      return `The page showed ${quote(label)}, which no choice of this world's offers adds up to.`;
  }
  return undefined;
}

function priceBy(policy: Policy, { offers }: PartFacts): number {
  return toCents(policy(offers)?.price ?? "0");
}
