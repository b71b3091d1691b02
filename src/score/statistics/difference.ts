import type { Range } from "../../record/formats/figures.ts";
import { LEVEL, normalQuantile } from "./level.ts";
import { meanOf } from "./sum.ts";
import { bestCase, type Pair, rateOf, worstCase } from "./tally.ts";

/** Enough to place an end within 1e-12. */
const HALVINGS = 41;

/** The candidate's mean rate less the base's, from every undetermined attempt falling against it to every one for it. */
export function rateDifference(pairs: readonly Pair[]): Range {
  return { low: meanOf(pairs.map(worstCase), gapOf), high: meanOf(pairs.map(bestCase), gapOf) };
}

/**
 * Miettinen and Nurminen's stratified score interval (Statistics in Medicine 4, 1985) for that difference. Tasks weigh
 * equally, as they do in the rates. `correction` is for continuity, as a share of the step that one attempt makes.
 */
export function differenceInterval(pairs: readonly Pair[], correction = 0.5): Range {
  return {
    low: endOf(pairs.map(worstCase), -1, correction),
    high: endOf(pairs.map(bestCase), 1, correction),
  };
}

function gapOf({ base, candidate }: Pair): number {
  return rateOf(candidate) - rateOf(base);
}

/** The farthest difference on one side that the score test does not reject. */
function endOf(pairs: readonly Pair[], side: 1 | -1, correction: number): number {
  const z = normalQuantile(1 - LEVEL / 2);
  const seen = meanOf(pairs, gapOf);
  const step =
    meanOf(pairs, ({ base, candidate }) => 1 / Math.min(base.scored, candidate.scored)) / pairs.length;
  let [kept, rejected]: [number, number] = [seen, side];
  for (let halving = 0; halving < HALVINGS; halving++) {
    const middle = (kept + rejected) / 2;
    const error = Math.sqrt(meanOf(pairs, (pair) => varianceAt(pair, middle)) / pairs.length);
    if (Math.abs(middle - seen) - correction * step > z * error) rejected = middle;
    else kept = middle;
  }
  return rejected;
}

/** Of one task's gap, at the likeliest two rates that are `difference` apart. Those are the root of a cubic. */
function varianceAt({ base, candidate }: Pair, difference: number): number {
  const all = base.scored + candidate.scored;
  const passes = base.passes + candidate.passes;
  const square = ((candidate.scored + 2 * base.scored) * difference - all - passes) / all;
  const linear = ((base.scored * difference - all - 2 * base.passes) * difference + passes) / all;
  const constant = (base.passes * difference * (1 - difference)) / all;
  const q = square ** 3 / 27 - (square * linear) / 6 + constant / 2;
  const p = Math.sqrt(Math.max(0, square ** 2 / 9 - linear / 3));
  const angle = (Math.PI + Math.acos(p > 0 ? Math.max(-1, Math.min(1, q / p ** 3)) : 0)) / 3;
  const inBase = 2 * p * Math.cos(angle) - square / 3;
  const spread = (rate: number, attempts: number): number => Math.max(0, rate * (1 - rate)) / attempts;
  return ((spread(inBase, base.scored) + spread(inBase + difference, candidate.scored)) * all) / (all - 1);
}
