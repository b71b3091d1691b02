import { expect, test } from "bun:test";
import { harmQuestion } from "../src/run/change/before-after.ts";
import { standingOf } from "../src/run/change/questions.ts";
import { seededRandom } from "../src/score/statistics/random.ts";
import { roundsTest } from "../src/score/statistics/rounds.ts";

const GATES = 4000;

/** The gate's own rounds on made-up results. Attempts end in a random order, as they do when several run at once. */
function judge(random, test, rates) {
  const made = new Map();
  const keyOf = ({ side, nth }) => `${side} ${nth}`;
  for (;;) {
    const { isWorse, wanted } = standingOf(harmQuestion("task", test), (each) => made.get(keyOf(each)));
    if (wanted.length === 0)
      return {
        isWorse,
        all: made.size,
        after: [...made.keys()].filter((key) => key.startsWith("after")).length,
      };
    const next = wanted[Math.floor(random() * wanted.length)];
    made.set(keyOf(next), { status: random() < rates[next.side] ? "pass" : "fail" });
  }
}

function shareOf(isHit) {
  const random = seededRandom();
  return Array.from({ length: GATES }, () => isHit(random)).filter(Boolean).length / GATES;
}

const TABLE = [1, 3, 12].flatMap((tasks) => [0.1, 0.5, 0.7, 0.95].map((rate) => [tasks, rate]));

test.each(TABLE)("a harmless change to %d tasks that pass at %d fails at most 5% of gates", (tasks, rate) => {
  const rule = roundsTest(tasks);
  const rates = { before: rate, after: rate };
  const share = shareOf((random) =>
    Array.from({ length: tasks }, () => judge(random, rule, rates)).some(({ isWorse }) => isWorse),
  );
  expect(share).toBeLessThanOrEqual(0.05);
});

const BROKEN = { before: 0.95, after: 0.1 };

test("a fall from 95% to 10% is caught 90% of the time in 12 attempts, with no base to reuse", () => {
  const rule = roundsTest(1);
  const share = shareOf((random) => {
    const { isWorse, all } = judge(random, rule, BROKEN);
    return isWorse && all <= 12;
  });
  expect(share).toBeGreaterThanOrEqual(0.9);
});

test.each([3, 6, 20])(
  "and in 12 new attempts at one of %d tasks, with the base's results reused",
  (tasks) => {
    const rule = roundsTest(tasks);
    const share = shareOf((random) => {
      const { isWorse, after } = judge(random, rule, BROKEN);
      return isWorse && after <= 12;
    });
    expect(share).toBeGreaterThanOrEqual(0.9);
  },
);

test("a task that passes takes two attempts, and none of the base", () => {
  expect(judge(seededRandom(), roundsTest(6), { before: 1, after: 1 })).toEqual({
    isWorse: false,
    all: 2,
    after: 2,
  });
});
