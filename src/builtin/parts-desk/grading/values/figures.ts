import { amountsIn } from "../../../../grade/browser/amounts.ts";
import { gstOn, toAmount, toCents } from "../../money.ts";

const NUMBER = String.raw`(?:\d{1,3}(?:[,. '’]\d{3})+(?!\d)|\d+)`;
const SIGN = "(?:[$€£]|NZD)";
const MONEY = new RegExp(
  [
    String.raw`(?:${SIGN}|(?<!\d (?:NZ)?)${SIGN} )[-−+]?${NUMBER}(?:(?: ?\.|,)\d+)?`,
    String.raw`(?<![\w.,:/-])${NUMBER}[.,]\d\d(?![\d%]|[.,/]\d| ?(?:%|[ap]\.?m\b))`,
    String.raw`(?<![\w.,:/-])${NUMBER}(?:[.,]\d+)?(?= ?(?:NZ)?${SIGN}(?! ?[-−+]?[\dN$]))`,
  ].join("|"),
  "g",
);

/** A sum of money as it is written on a page. */
export interface Figure {
  text: string;
  at: number;
  /** What it could be read as, in cents. */
  readings: number[];
}

export function figuresIn(text: string): Figure[] {
  return [...text.matchAll(MONEY)].map(({ 0: written, index }) => ({
    text: written,
    at: index,
    readings: [...amountsIn(written)],
  }));
}

/** A figure with no cents may have been rounded to the dollar. */
export function isOneOf({ text, readings }: Figure, amounts: readonly number[]): boolean {
  const isWhole = !/[.,](\d\d?|\d{4,})$/.test(text);
  return amounts.some(
    (cents) => readings.includes(cents) || (isWhole && readings.includes(100 * Math.round(cents / 100))),
  );
}

/** The whole numbers that are no part of a sum of money, a time or an id. */
export function countsIn(text: string): number[] {
  const rest = withoutMoney(text).replace(/(?<![a-z])x(?=\d)|(?<=\d)x(?![a-z])/gi, " ");
  return (rest.match(/(?<![\w.:-])\d{1,3}(?![\w:%-]|\.\d)/g) ?? []).map(Number);
}

/** "6 412.50" is a count and a price as well as a price, so what stands before a space is kept. */
export function withoutMoney(text: string): string {
  return text.replace(MONEY, (written) => `${/^\d+ /.exec(written)?.[0] ?? ""}¤`);
}

/** The GST on an amount, which an app may round either way, or take unit by unit. */
export function taxesOn(cents: number, units = 1): number[] {
  const tax = toCents(gstOn(toAmount(cents)));
  return [-1, 0, 1].flatMap((off) => [(tax + off) * units, Math.round(0.15 * cents * units) + off]);
}

/** For some units at a price, without GST and with it. */
export function costsOf(cents: number, units = 1): number[] {
  return [0, ...taxesOn(cents, units)].map((tax) => cents * units + tax);
}

/** Pages say how much dearer or cheaper one thing is than another. */
export function gapsBetween(amounts: readonly number[]): number[] {
  return amounts.flatMap((one) => amounts.map((other) => Math.abs(one - other)));
}
