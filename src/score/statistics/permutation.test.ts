import { expect, test } from "bun:test";
import { tally } from "../../../test/support/tallies.ts";
import { rateInterval, spreadOf } from "./intervals.ts";
import { permutationTest } from "./permutation.ts";

const TASKS = [
  { base: [10, 12, 11, 15, 9], candidate: [14, 16, 13, 19, 12] },
  { base: [100, 104, 98], candidate: [103, 109, 101, 106] },
];

test("the same figures come again, in whatever order the attempts are", () => {
  const reversed = TASKS.map(({ base, candidate }) => ({
    base: base.toReversed(),
    candidate: candidate.toReversed(),
  }));
  expect(permutationTest(reversed)).toEqual(permutationTest(TASKS));
});

test("the interval ends where the test begins to reject the shift", () => {
  const { estimate, interval } = permutationTest(TASKS);
  expect(estimate).toBeCloseTo((2.5 * 3.4 + (12 / 7) * (104.75 - 302 / 3)) / (2.5 + 12 / 7), 10);
  const pAt = (shift) =>
    permutationTest(
      TASKS.map(({ base, candidate }) => ({ base, candidate: candidate.map((value) => value - shift) })),
    ).pValue;
  for (const inside of [interval.low + 1e-6, interval.high - 1e-6]) expect(pAt(inside)).toBeGreaterThan(0.05);
  for (const outside of [interval.low - 1e-6, interval.high + 1e-6])
    expect(pAt(outside)).toBeLessThanOrEqual(0.05);
});

test("more tries at a costly task are no difference in cost", () => {
  const tasks = [
    { base: Array(20).fill(1), candidate: [1, 1] },
    { base: [9, 9], candidate: Array(20).fill(9) },
  ];
  expect(permutationTest(tasks)).toEqual({ estimate: 0, interval: null, pValue: 1 });
});

test("three attempts an arm give no interval, and one arm gives no test", () => {
  expect(permutationTest([{ base: [1, 2, 3], candidate: [11, 12, 14] }])).toMatchObject({
    interval: null,
    pValue: expect.closeTo(0.1, 1),
  });
  expect(permutationTest([{ base: [1, 2], candidate: [] }])).toBeNull();
});

test("ten passes of ten do not show a rate of 100%, nor equal values a mean known exactly", () => {
  expect(rateInterval([tally("10/10")])).toEqual({ low: expect.closeTo(0.025 ** 0.1, 10), high: 1 });
  expect(rateInterval([tally("0+10/10")])).toEqual({ low: 0, high: 1 });
  expect(spreadOf([6, 6, 6], 0)).toMatchObject({ mean: 6, sd: 0, interval: null });
  expect(spreadOf([0, 6], 1, 6)).toMatchObject({
    n: 2,
    missing: 1,
    median: 3,
    interval: { low: 0, high: 6 },
  });
  expect(spreadOf([], 3)).toBeNull();
});
