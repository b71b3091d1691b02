import betaQuantile from "@stdlib/stats-base-dists-beta-quantile";
import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import type { Range, Spread } from "../../record/formats/figures.ts";
import { LEVEL, ROUNDING } from "./level.ts";
import { meanOf, sumOf } from "./sum.ts";
import { atBest, atWorst, rateOf, type Tally } from "./tally.ts";

/**
 * Clopper and Pearson's interval for the mean rate on these tasks, widened to hold however undetermined attempts
 * fall. Tasks with unequal attempts are worth fewer attempts than their total, and count as that many.
 */
export function rateInterval(tasks: readonly Tally[]): Range {
  const worth = tasks.length ** 2 / sumOf(tasks, ({ scored }) => 1 / scored);
  const fewest = worth * meanOf(tasks.map(atWorst), rateOf);
  const most = worth * meanOf(tasks.map(atBest), rateOf);
  return {
    low: fewest < ROUNDING ? 0 : betaQuantile(LEVEL / 2, fewest, worth - fewest + 1),
    high: worth - most < ROUNDING ? 1 : betaQuantile(1 - LEVEL / 2, most + 1, worth - most),
  };
}

/** Of values from 0 to `ceiling`. `missing` attempts had no exact one. Null with no value. */
export function spreadOf(values: readonly number[], missing: number, ceiling = Infinity): Spread | null {
  const n = values.length;
  if (n === 0) return null;
  const sorted = Float64Array.from(values).sort();
  const quantile = (share: number): number => {
    const place = share * (n - 1);
    const [below = 0, above = 0] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
    return below + (above - below) * (place % 1);
  };
  const [min, max] = [quantile(0), quantile(1)];
  const mean = meanOf(values, (value) => value);
  const sd = n > 1 ? Math.sqrt(sumOf(values, (value) => (value - mean) ** 2) / (n - 1)) : null;
  // Values that happen to be equal do not show that the mean is known exactly.
  const margin = sd !== null && max > min ? (tQuantile(1 - LEVEL / 2, n - 1) * sd) / Math.sqrt(n) : null;
  return {
    ...{ n, missing, mean, sd, min, q1: quantile(0.25), median: quantile(0.5), q3: quantile(0.75), max },
    interval:
      margin === null ? null : { low: Math.max(0, mean - margin), high: Math.min(ceiling, mean + margin) },
  };
}
