import type { Range } from "../../record/formats/figures.ts";
import type { RunVerdict, VerdictWord } from "../experiment/comparison-format.ts";
import { ROUNDING } from "./level.ts";
import { taskPassHatK, usualK } from "./pass-hat-k.ts";
import { meanOf } from "./sum.ts";
import { bestCase, type Pair, rateOf, worstCase } from "./tally.ts";

export const BAND = 0.05;

/** A change of exactly the band is within it, though 0.55 - 0.5 is more than 0.05 in floating point. */
const rose = (change: number): boolean => change > BAND + ROUNDING;
const fell = (change: number): boolean => rose(-change);

const rateChange = ({ base, candidate }: Pair): number => rateOf(candidate) - rateOf(base);
const passHatKChange = ({ base, candidate }: Pair, k: number): number =>
  taskPassHatK(candidate, k) - taskPassHatK(base, k);

export function isWithinBand({ low, high }: Range): boolean {
  return !fell(low) && !rose(high);
}

/** The k at which two arms' pass^k are compared. */
export function sharedK(pairs: readonly Pair[]): number {
  return usualK(pairs.map(({ base, candidate }) => Math.min(base.scored, candidate.scored)));
}

/** A task counts towards pass^k in both arms or in neither. */
export function hasK({ base, candidate }: Pair, k: number): boolean {
  return Math.min(base.scored, candidate.scored) >= k;
}

export function lostReliability(pair: Pair, k: number): boolean {
  return fell(rateChange(pair)) || (hasK(pair, k) && fell(passHatKChange(pair, k)));
}

/**
 * Each rule of the verdict only gains from a candidate's pass and only loses from the base's, so where the worst and
 * the best case agree, so does every case between them.
 */
export function verdictRange(pairs: readonly Pair[]): RunVerdict["verdictRange"] {
  const k = sharedK(pairs);
  return { worst: verdictOf(pairs.map(worstCase), k), best: verdictOf(pairs.map(bestCase), k) };
}

/** For tasks with no undetermined attempt, of which at least one has k attempts in both arms. */
export function verdictOf(pairs: readonly Pair[], k: number): VerdictWord {
  const mean = meanOf(pairs, rateChange);
  const reliability = meanOf(
    pairs.filter((pair) => hasK(pair, k)),
    (pair) => passHatKChange(pair, k),
  );
  if (fell(mean) || (fell(reliability) && !rose(mean))) return "regressed";
  if (!rose(mean) && !rose(reliability)) return "unchanged";
  return pairs.some((pair) => lostReliability(pair, k)) ? "mixed" : "improved";
}
