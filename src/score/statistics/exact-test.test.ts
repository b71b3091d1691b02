import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { pair, pairsOf } from "../../../test/support/tallies.ts";
import { chanceOf } from "./chance.ts";
import { exactTest } from "./exact-test.ts";
import { holm } from "./holm.ts";

/** Deals each task's attempts to the arms in every possible way, in whole numbers. */
function byDealing(pairs) {
  const scale = pairs.reduce((product, { base, candidate }) => product * (base.scored + candidate.scored), 1);
  let [totals, mean, seen] = [[0], 0, 0];
  for (const { base, candidate } of pairs) {
    const [all, passes] = [base.scored + candidate.scored, base.passes + candidate.passes];
    const ones = (bits) => bits.toString(2).replaceAll("0", "").length;
    const deals = Array.from({ length: 2 ** all }, (_, bits) => bits).filter(
      (bits) => ones(bits) === candidate.scored,
    );
    totals = totals.flatMap((total) => deals.map((bits) => total + ones(bits & (2 ** passes - 1))));
    mean += (passes * candidate.scored * scale) / all;
    seen += candidate.passes;
  }
  return (
    totals.filter((total) => Math.abs(total * scale - mean) >= Math.abs(seen * scale - mean)).length /
    totals.length
  );
}

test("the p-value is the share of all deals that are at least as far from the mean", async () => {
  await fc.assert(
    fc.property(pairsOf({ tasks: 3, attempts: 3 }), (pairs) => {
      expect(exactTest(pairs).pValue).toBeCloseTo(byDealing(pairs), 12);
    }),
    { seed: 1 },
  );
});

test.each([
  ["0/3", "3/3", 0.1, 1],
  ["4/4", "0/4", 2 / 70, -1],
  ["2/4", "2/4", 1, 0],
  ["5/5", "5/5", 1, 0],
])("%s against %s has p = %p", (base, candidate, pValue, direction) => {
  expect(exactTest([pair(base, candidate)])).toMatchObject({ pValue: expect.closeTo(pValue, 12), direction });
});

test("tasks are strata, so giving one arm more tries at an easy task shows nothing", () => {
  expect(exactTest([pair("2/2", "40/40"), pair("0/40", "0/2")]).pValue).toBe(1);
});

test("thousands of attempts neither overflow nor give 0", () => {
  // Two standard deviations and a half step out, where the normal tail is 0.0455.
  expect(exactTest([pair("9900/20000", "10101/20000")]).pValue).toBeCloseTo(0.0455, 3);
  const { pValue } = exactTest([pair("0/20000", "20000/20000")]);
  expect(pValue).toBeGreaterThan(0);
  expect(pValue).toBeLessThan(1e-200);
  expect(exactTest(Array(900).fill(pair("0/1", "1/1"))).pValue / 2 ** -899).toBeCloseTo(1, 9);
});

test("however undetermined attempts fall, the p-value is within the range", async () => {
  await fc.assert(
    fc.property(
      pairsOf({ tasks: 4, attempts: 6, undetermined: true }),
      fc.array(fc.nat(), { minLength: 10 }),
      (pairs, [...picks]) => {
        const fall = ({ passes, undetermined, scored }) => ({
          passes: passes + (picks.pop() % (undetermined + 1)),
          undetermined: 0,
          scored,
        });
        const fallen = pairs.map(({ base, candidate }) => ({ base: fall(base), candidate: fall(candidate) }));
        expect(exactTest(fallen).pValue).toBeLessThanOrEqual(chanceOf(pairs).pValue.high + 1e-12);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
  expect(chanceOf([pair("0/5", "4+1/5")])).toEqual({
    pValue: { low: expect.closeTo(2 / 252, 12), high: expect.closeTo(12 / 252, 12) },
    direction: 1,
  });
  expect(chanceOf([pair("0+5/5", "0+5/5")])).toMatchObject({ pValue: { high: 1 }, direction: 0 });
});

test("Holm's adjustment keeps the order of the p-values", () => {
  expect(holm([0.04, 0.01, 0.03, 0.5])).toEqual([0.09, 0.04, 0.09, 0.5]);
});
