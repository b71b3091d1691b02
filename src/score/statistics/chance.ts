import type { Range } from "../../record/formats/figures.ts";
import { type ExactTest, exactTest } from "./exact-test.ts";
import { sumOf } from "./sum.ts";
import { bestCase, decided, type Pair, worstCase } from "./tally.ts";

/** Ways for undetermined attempts to fall, times attempts, up to which every way is tried. */
const MOST_WORK = 200_000;

export interface Chance {
  pValue: Range;
  /** As in the exact test, and 0 where it depends on the undetermined attempts. */
  direction: number;
}

/** The exact test, over all the ways in which the undetermined attempts could fall. */
export function chanceOf(pairs: readonly Pair[]): Chance {
  const ways = pairs.reduce(
    (product, { base, candidate }) => product * (base.undetermined + 1) * (candidate.undetermined + 1),
    1,
  );
  if (ways === 1) return spanOf([exactTest(pairs)]);
  const ends = [exactTest(pairs.map(worstCase)), exactTest(pairs.map(bestCase))];
  // With equal arms the distribution is symmetric, and p moves one way from one end to the other.
  if (pairs.every(({ base, candidate }) => base.scored === candidate.scored)) return spanOf(ends);
  if (ways * sumOf(pairs, ({ base, candidate }) => base.scored + candidate.scored) <= MOST_WORK)
    return spanOf(everyFall(pairs).map(exactTest));
  // One tail always moves one way, and twice that tail is a valid p-value whatever the shape.
  const doubled = ends.map((end) => ({
    ...end,
    pValue: Math.min(1, Math.max(end.pValue, 2 * end.oneSided)),
  }));
  return spanOf([...ends, ...doubled]);
}

function spanOf(tests: readonly ExactTest[]): Chance {
  const pValues = tests.map(({ pValue }) => pValue);
  const [direction = 0, other] = new Set(tests.map((test) => test.direction));
  const low = Math.min(...pValues);
  return other === undefined
    ? { pValue: { low, high: Math.max(...pValues) }, direction }
    : { pValue: { low, high: 1 }, direction: 0 };
}

function everyFall(pairs: readonly Pair[]): Pair[][] {
  const isOpen = ({ base, candidate }: Pair): boolean => base.undetermined + candidate.undetermined > 0;
  const upTo = (most: number): number[] => Array.from({ length: most + 1 }, (_, passing) => passing);
  let falls = [pairs.filter((pair) => !isOpen(pair))];
  for (const { base, candidate } of pairs.filter(isOpen)) {
    const own = upTo(base.undetermined).flatMap((inBase) =>
      upTo(candidate.undetermined).map((inCandidate) => ({
        base: decided(base, inBase),
        candidate: decided(candidate, inCandidate),
      })),
    );
    falls = falls.flatMap((fall) => own.map((pair) => [...fall, pair]));
  }
  return falls;
}
