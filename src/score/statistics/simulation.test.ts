import { expect, test } from "bun:test";
import { pair } from "../../../test/support/tallies.ts";
import { permutationTest } from "./permutation.ts";
import { powerOf, simulatedPower } from "./power.ts";
import { drawPasses, seededRandom } from "./random.ts";
import { attemptsToFind, settlingOf } from "./sample-size.ts";
import { verdictOf } from "./verdict.ts";

const tasks = (amount, base, candidate) => Array(amount).fill([base, candidate]);

test.each([
  [6, 3, 0.9],
  [6, 10, 0.5],
  [6, 10, 0.9],
  [1, 10, 0.5],
  [20, 5, 0.7],
])(
  "identical arms of %i tasks × %i at %p are called significant at most 5%% of the time",
  (amount, k, rate) => {
    expect(simulatedPower(tasks(amount, rate, rate), k, 4000)).toBeLessThanOrEqual(0.05);
  },
);

test("so are identical arms whose tasks differ in difficulty", () => {
  expect(
    simulatedPower(
      [0.05, 0.2, 0.5, 0.7, 0.9, 1].map((rate) => [rate, rate]),
      10,
      4000,
    ),
  ).toBeLessThanOrEqual(0.05);
});

test("50% against 90% with 6 tasks × 10 attempts is found at least 90% of the time", () => {
  expect(simulatedPower(tasks(6, 0.5, 0.9), 10, 4000)).toBeGreaterThanOrEqual(0.9);
});

test("the band alone calls identical 90% agents regressed about four times in ten", () => {
  const random = seededRandom();
  const arm = () => `${drawPasses(random, 3, 0.9)}/3`;
  const verdicts = Array.from({ length: 2000 }, () =>
    verdictOf(
      Array.from({ length: 6 }, () => pair(arm(), arm())),
      3,
    ),
  );
  expect(verdicts.filter((verdict) => verdict === "regressed").length / 2000).toBeCloseTo(0.4, 1);
});

test.each([
  [1, 0.5, 0.9],
  [6, 0.7, 0.85],
  [30, 0.5, 0.7],
])(
  "the attempts asked for %i tasks at %p against %p find it about four times in five",
  (amount, base, candidate) => {
    const rates = tasks(amount, base, candidate);
    const found = simulatedPower(rates, attemptsToFind(rates));
    expect(found).toBeGreaterThan(0.75);
    expect(found).toBeLessThan(0.92);
  },
);

test("where no difference was seen, the attempts are for one of the band's size", () => {
  expect(settlingOf([pair("3/3", "3/3")])).toMatchObject({
    asSeen: false,
    difference: 0.05,
    attemptsPerTask: attemptsToFind([[0.95, 1]]),
  });
});

test("a dry run says when nothing can be significant, and else what can be found", () => {
  expect(powerOf(1, 3)).toMatchObject({
    canBeSignificant: false,
    attemptsNeeded: 4,
  });
  expect([powerOf(5, 1).canBeSignificant, powerOf(6, 1).canBeSignificant]).toEqual([false, true]);
  expect(powerOf(1, 4, 3)).toMatchObject({
    canBeSignificant: false,
    attemptsNeeded: 5,
  });
  expect(powerOf(1, 5)).toMatchObject({ findableRate: null, chanceOfFinding: expect.closeTo(6 / 32, 1) });
  for (const [amount, k] of [
    [6, 10],
    [40, 5],
  ]) {
    const { findableRate } = powerOf(amount, k);
    expect(simulatedPower(tasks(amount, 0.5, findableRate), k)).toBeGreaterThan(0.77);
    expect(simulatedPower(tasks(amount, 0.5, findableRate - 0.03), k)).toBeLessThan(0.8);
  }
});

test("the interval for cost covers the true ratio about 95% of the time", () => {
  const random = seededRandom(2);
  const skewed = (scale) => Array.from({ length: 4 }, () => scale - Math.log(1 - random()));
  const covered = Array.from({ length: 200 }, () => {
    const { interval } = permutationTest(
      [1, 5].map((scale) => ({ base: skewed(scale), candidate: skewed(scale + 0.3) })),
    );
    return interval.low <= 0.3 && 0.3 <= interval.high;
  });
  expect(covered.filter(Boolean).length / 200).toBeGreaterThanOrEqual(0.91);
});
