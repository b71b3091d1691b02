import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { pair, pairsOf, tally } from "../../../test/support/tallies.ts";
import { passHatKs, taskPassHatK, usualK } from "./pass-hat-k.ts";
import { bestCase, decided, worstCase } from "./tally.ts";
import { lostReliability, verdictOf } from "./verdict.ts";

const tasks = (text) => text.split(", ").map((task) => pair(...task.split(" ")));

test.each([
  ["the mean fell", "3/3 2/3", 3, "regressed"],
  ["the mean fell, though pass^k rose", "2/3 3/3, 2/3 0/3", 3, "regressed"],
  ["pass^k fell and the mean stood", "3/3 2/3, 1/3 2/3", 3, "regressed"],
  ["pass^k fell and the mean rose", "3/3 2/3, 0/3 2/3", 3, "mixed"],
  ["pass^k rose and a task fell", "2/3 3/3, 2/3 1/3", 3, "mixed"],
  ["the mean rose", "0/3 1/3, 3/3 3/3", 3, "improved"],
  ["only pass^k rose", "24/25 25/25", 25, "improved"],
  ["tasks changed places", "1/3 2/3, 2/3 1/3", 3, "unchanged"],
  ["the mean rose by exactly the band", "10/20 11/20", 20, "unchanged"],
  ["the mean fell by exactly the band", "11/20 10/20", 20, "unchanged"],
  ["the mean rose just beyond it", "500/1000 551/1000", 1000, "improved"],
])("%s", (_, text, k, verdict) => {
  expect(verdictOf(tasks(text), k)).toBe(verdict);
});

test("a change of exactly the band is within it, wherever it starts", () => {
  for (let passes = 0; passes < 95; passes++) {
    const [low, high] = [`${passes}/100`, `${passes + 5}/100`];
    expect([verdictOf([pair(low, high)], 100), verdictOf([pair(high, low)], 100)]).toEqual([
      "unchanged",
      "unchanged",
    ]);
    expect(lostReliability(pair(high, low), 100)).toBe(false);
  }
  expect(verdictOf([pair("2/3", "3/3"), ...Array(19).fill(pair("3/3", "3/3"))], 3)).toBe("unchanged");
});

test("a task loses reliability by its pass^k alone, but not where it has too few attempts for that", () => {
  expect(lostReliability(pair("25/25", "24/25"), 25)).toBe(true);
  expect(lostReliability(pair("25/25", "24/25"), 30)).toBe(false);
});

test("where the worst and the best case agree, so does any fall of the undetermined attempts", async () => {
  await fc.assert(
    fc.property(
      pairsOf({ tasks: 5, attempts: 4, undetermined: true }),
      fc.array(fc.nat(), { minLength: 10 }),
      (pairs, [...picks]) => {
        const k = usualK(pairs.map(({ base, candidate }) => Math.min(base.scored, candidate.scored)));
        const verdict = verdictOf(pairs.map(worstCase), k);
        fc.pre(verdict === verdictOf(pairs.map(bestCase), k));
        const fall = (arm) => decided(arm, picks.pop() % (arm.undetermined + 1));
        expect(
          verdictOf(
            pairs.map(({ base, candidate }) => ({ base: fall(base), candidate: fall(candidate) })),
            k,
          ),
        ).toBe(verdict);
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});

test("pass^k draws without replacement, and leaves out tasks that are too short", () => {
  const [one, two, three, four] = passHatKs(["3/4", "2/2", "0/4"].map(tally));
  expect([one, two, three, four]).toEqual(
    [1.75 / 3, 1.5 / 3, 0.25 / 2, 0].map((value) => expect.closeTo(value, 12)),
  );
  expect(taskPassHatK(tally("4999/5000"), 2500)).toBeCloseTo(0.5, 10);
  expect([usualK([3, 3, 1]), usualK([3, 3, 9]), usualK([2, 3])]).toEqual([3, 3, 3]);
});
