import type { Range } from "../../record/formats/figures.ts";
import { LEVEL } from "./level.ts";
import { type Random, seededRandom } from "./random.ts";
import { meanOf, sumOf } from "./sum.ts";

/** One task's measurements in each arm. */
export interface Samples {
  base: readonly number[];
  candidate: readonly number[];
}

export interface Shift {
  /** The candidate less the base: the mean of the tasks' differences, weighted by their attempts. */
  estimate: number;
  /** The shifts that the same test would not reject. Null where there are too few attempts, or no spread. */
  interval: Range | null;
  pValue: number;
}

const [MOST_SHUFFLES, FEWEST_SHUFFLES] = [9999, 999];
const MOST_DRAWS = 20_000_000;
const TIE = 1e-9;

/** A task's values, and whether each is the candidate's, both less their mean. */
interface Stratum {
  values: Float64Array;
  labels: Float64Array;
  drawn: number;
}

/**
 * Shuffles the arms' labels within each task. Null where no task has a value in both arms.
 *
 * Were the true shift d, a shuffle's statistic would be `value - d * label`. So each shuffle is at least as extreme
 * as the data for one span of d, and the interval is read from the ends of those spans with no further shuffling.
 */
export function permutationTest(tasks: readonly Samples[], random: Random = seededRandom()): Shift | null {
  const strata = tasks
    .filter(({ base, candidate }) => base.length > 0 && candidate.length > 0)
    .map(stratumOf);
  if (strata.length === 0) return null;
  const seen = drawFrom(strata, () => 0);
  const affordable = 1000 * Math.floor(MOST_DRAWS / 1000 / sumOf(strata, ({ drawn }) => drawn)) - 1;
  const shuffles = Math.max(FEWEST_SHUFFLES, Math.min(MOST_SHUFFLES, affordable));

  const [lows, highs] = [new Float64Array(shuffles), new Float64Array(shuffles)];
  let extreme = 0;
  for (let shuffle = 0; shuffle < shuffles; shuffle++) {
    const { value, label } = drawFrom(strata, random);
    if (Math.abs(value) >= Math.abs(seen.value) - TIE) extreme++;
    // The arms as they were, or swapped whole, tie with the data at any shift.
    const always = seen.label - Math.abs(label) < TIE;
    const one = (seen.value - value) / (seen.label - label);
    const other = (seen.value + value) / (seen.label + label);
    lows[shuffle] = always ? -Infinity : Math.min(one, other);
    highs[shuffle] = always ? Infinity : Math.max(one, other);
  }
  const rank = Math.round(LEVEL * (shuffles + 1));
  const [low = -Infinity, high = Infinity] = [lows.sort()[rank - 1], highs.sort()[shuffles - rank]];
  return {
    estimate: Math.abs(seen.value) < TIE ? 0 : seen.value / seen.label,
    interval: Number.isFinite(high - low) && high - low > TIE ? { low, high } : null,
    pValue: (extreme + 1) / (shuffles + 1),
  };
}

/** Sorted, so that the order of a file's rows changes nothing. The candidate's come first. */
function stratumOf({ base, candidate }: Samples): Stratum {
  const all = [candidate, base].flatMap((values) => values.toSorted((a, b) => a - b));
  const mean = meanOf(all, (value) => value);
  const share = candidate.length / all.length;
  return {
    values: Float64Array.from(all, (value) => value - mean),
    labels: Float64Array.from(all, (_, at) => (at < candidate.length ? 1 : 0) - share),
    drawn: candidate.length,
  };
}

/** Moves a random draw to the front of each stratum, and sums it. A `random` of 0 moves nothing. */
function drawFrom(strata: readonly Stratum[], random: Random): { value: number; label: number } {
  let value = 0;
  let label = 0;
  for (const { values, labels, drawn } of strata) {
    for (let at = 0; at < drawn; at++) {
      const from = at + Math.floor(random() * (values.length - at));
      value += swapInto(values, at, from);
      label += swapInto(labels, at, from);
    }
  }
  return { value, label };
}

function swapInto(list: Float64Array, at: number, from: number): number {
  const taken = list[from] ?? 0;
  list[from] = list[at] ?? 0;
  list[at] = taken;
  return taken;
}
