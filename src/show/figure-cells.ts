import type { Range, Spread } from "../record/formats/figures.ts";
import type { TaskTally } from "../score/experiment/comparison-format.ts";
import type { VerdictCounts } from "../score/experiment/report-format.ts";
import { count, grouped } from "../system/text/plural.ts";
import { NOT_AVAILABLE } from "./score-cells.ts";
import { rangeText, shareText } from "./shares.ts";

export const whole = (value: number): string => grouped(Math.round(value));

/** A count or a mean of counts: "3", "2.5", "1,200". */
export function decimal(value: number): string {
  return value >= 100 ? whole(value) : String(Number(value.toFixed(value < 0.1 ? 2 : 1)));
}

/** Three places, as pass^k is published. Only none and all are shown as 0.000 and 1.000. */
export function rateCell(range: Range | null | undefined): string {
  const places = (rate: number): string => {
    if (rate > 0 && rate < 0.0005) return "<0.001";
    return rate < 1 && rate >= 0.9995 ? ">0.999" : rate.toFixed(3);
  };
  return range ? rangeText(range, places) : NOT_AVAILABLE;
}

export function orNotAvailable(value: number | null): string {
  return value === null ? NOT_AVAILABLE : whole(value);
}

export function tallyCell({ passes, undetermined, scored }: TaskTally): string {
  return scored === 0 ? NOT_AVAILABLE : shareText(passes, undetermined, grouped(scored));
}

export function countsCell({ pass, fail, undetermined }: VerdictCounts): string {
  return tallyCell({ passes: pass, undetermined, scored: pass + fail + undetermined });
}

/** The mean with its interval, then the median with the lowest and highest. */
export function spreadCell(spread: Spread | null, show: (value: number) => string): string[] {
  if (!spread) return [NOT_AVAILABLE];
  const { n, missing, mean, interval, median, min, max } = spread;
  const partly = missing > 0 ? [`from ${grouped(n)} of ${count(n + missing, "attempt")}`] : [];
  if (min === max) return [n > 1 ? `${show(mean)} every time` : show(mean), ...partly];
  return [
    `${show(mean)}${interval ? ` (${show(interval.low)} to ${show(interval.high)})` : ""}`,
    `median ${show(median)}, range ${show(min)} to ${show(max)}`,
    ...partly,
  ];
}
