import type { Range } from "../../record/formats/figures.ts";
import type { Settling } from "../experiment/comparison-format.ts";
import { rateDifference } from "./difference.ts";
import { LEVEL, normalQuantile, ROUNDING } from "./level.ts";
import { meanOf, sumOf } from "./sum.ts";
import { bestCase, type Pair, rateOf, worstCase } from "./tally.ts";
import { BAND } from "./verdict.ts";

/** A task's true pass rate in each arm. */
export type Rates = readonly [base: number, candidate: number];

/** An effect counts as found if it is found this often. */
export const WANTED_POWER = 0.8;

/**
 * Attempts for each task in each arm: the normal approximation, with the continuity correction that an exact test needs.
 * Where several arms are tested against one control, the tests share the level.
 */
export function attemptsToFind(tasks: readonly Rates[], tests = 1): number {
  const [zLevel, zPower] = [normalQuantile(1 - LEVEL / 2 / tests), normalQuantile(WANTED_POWER)];
  const variance = (rate: number): number => rate * (1 - rate);
  const gap = Math.abs(sumOf(tasks, ([base, candidate]) => candidate - base));
  const ifSame = Math.sqrt(sumOf(tasks, ([base, candidate]) => 2 * variance((base + candidate) / 2)));
  const ifReal = Math.sqrt(sumOf(tasks, ([base, candidate]) => variance(base) + variance(candidate)));
  const plain = ((zLevel * ifSame + zPower * ifReal) / gap) ** 2;
  return Math.ceil((plain / 4) * (1 + Math.sqrt(1 + 4 / (plain * gap))) ** 2);
}

/**
 * The same for a shift in a mean, from the 95% interval that `made` attempts gave it. It is never fewer than one more
 * than those, nor than a permutation test needs to reach the level at all.
 */
export function attemptsToFindShift(
  { shift, interval, made }: { shift: number; interval: Range; made: number },
  tests: number,
): number {
  const error = (interval.high - interval.low) / 2 / normalQuantile(1 - LEVEL / 2);
  const z = normalQuantile(1 - LEVEL / 2 / tests) + normalQuantile(WANTED_POWER);
  const fewest = Math.log(tests / LEVEL) / Math.log(2.5);
  return Math.ceil(Math.max(made + 1, fewest, made * ((z * error) / shift) ** 2));
}

/**
 * What it would take to find the difference that was seen, or one of the band's size where less was seen.
 * A new run would have undetermined attempts too, so they count against the difference. Null where they could undo it.
 */
export function settlingOf(pairs: readonly Pair[], tests = 1): Settling | null {
  const { low, high } = rateDifference(pairs);
  if (low < high && low < ROUNDING && high > -ROUNDING) return null;
  const seen = pairs
    .map(low > 0 ? worstCase : bestCase)
    .map(({ base, candidate }): Rates => [rateOf(base), rateOf(candidate)]);
  const gap = Math.abs(meanOf(seen, ([base, candidate]) => candidate - base));
  const asSeen = gap >= BAND - ROUNDING;
  const apartByBand = ([base, candidate]: Rates): Rates => {
    const low = Math.min(1 - BAND, Math.max(0, (base + candidate - BAND) / 2));
    return [low, low + BAND];
  };
  return {
    attemptsPerTask: attemptsToFind(asSeen ? seen : seen.map(apartByBand), tests),
    difference: asSeen ? gap : BAND,
    asSeen,
  };
}
