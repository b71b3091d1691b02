import { convolve, type Distribution, hypergeometric } from "./hypergeometric.ts";
import { sumOf } from "./sum.ts";
import type { Pair } from "./tally.ts";

/** The mean is a sum of fractions, so two counts equally far from it may not look so. */
const SAME_DISTANCE = 1e-8;
/** Smaller p-values are given as this one, which is still true as a bound, where 0 would not be. */
const SMALLEST_P = 1e-280;

export interface ExactTest {
  pValue: number;
  /** 1 where the candidate passed more often than chance would have it, -1 where less, else 0. */
  direction: number;
  /** The chance of a count at least as far out on that side alone. */
  oneSided: number;
}

/**
 * If the arm made no difference, each task's passes would fall among its attempts at random. This is the chance
 * that the candidate's total would then be at least as far from its mean as it is.
 */
export function exactTest(pairs: readonly Pair[]): ExactTest {
  let total: Distribution = { first: 0, chances: Float64Array.of(1) };
  for (const { base, candidate } of pairs) {
    const task = hypergeometric(
      base.scored + candidate.scored,
      base.passes + candidate.passes,
      candidate.scored,
    );
    total = convolve(total, task);
  }
  const mean = sumOf(
    pairs,
    ({ base, candidate }) =>
      ((base.passes + candidate.passes) * candidate.scored) / (base.scored + candidate.scored),
  );
  const excess = sumOf(pairs, ({ candidate }) => candidate.passes) - mean;
  const distance = Math.abs(excess) - SAME_DISTANCE;
  if (distance <= 0) return { pValue: 1, direction: 0, oneSided: 1 };

  const tail = (side: number): number =>
    total.chances.reduce(
      (sum, chance, at) => (side * (total.first + at - mean) >= distance ? sum + chance : sum),
      0,
    );
  const direction = Math.sign(excess);
  const oneSided = tail(direction);
  return { pValue: Math.min(1, Math.max(SMALLEST_P, oneSided + tail(-direction))), direction, oneSided };
}
