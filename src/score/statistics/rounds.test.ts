import { expect, test } from "bun:test";
import { chanceOfAlarm, roundsTest, roundsToGo } from "./rounds.ts";

test("one task is worse at four falls in six rounds, and more tasks need more", () => {
  expect([1, 2, 6, 50].map(roundsTest)).toEqual([
    { falls: 4, rounds: 6 },
    { falls: 5, rounds: 7 },
    { falls: 7, rounds: 10 },
    { falls: 9, rounds: 12 },
  ]);
});

test("the chance of an alarm is that of the ways to it", () => {
  // Four falls, with no other round, with one in 4 places, or with two in 10 places less the one that ends the test.
  expect(chanceOfAlarm({ falls: 4, rounds: 6 }, 0.25)).toBeCloseTo(
    0.25 ** 4 * (1 + 4 * 0.75 + 9 * 0.75 ** 2),
    12,
  );
});

test("up to 133 tasks, a fall from 95% to 10% is caught 90% of the time in 12 rounds", () => {
  for (let tasks = 1; tasks <= 133; tasks++) {
    const rule = roundsTest(tasks);
    expect(rule.rounds).toBeLessThanOrEqual(12);
    expect(chanceOfAlarm(rule, 0.95 * 0.9)).toBeGreaterThanOrEqual(0.9);
    expect(tasks * chanceOfAlarm(rule, 0.25)).toBeLessThanOrEqual(0.05);
  }
});

test.each([
  [0, 0, 2],
  [0, 2, 0],
  [1, 1, 2],
  [3, 0, 1],
  [3, 3, 0],
  [4, 2, 0],
])("after %d falls and %d other rounds, %d more could end it", (falls, others, more) => {
  expect(roundsToGo({ falls: 4, rounds: 6 }, { falls, others })).toBe(more);
});
