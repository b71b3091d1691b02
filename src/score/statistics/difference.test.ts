import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { holds } from "../../../test/support/seeded.ts";
import { pair, pairsOf } from "../../../test/support/tallies.ts";
import { differenceInterval, rateDifference } from "./difference.ts";
import { drawPasses, seededRandom } from "./random.ts";
import { decided } from "./tally.ts";

const covers = ({ low, high }, truth) => low <= truth + 1e-9 && truth - 1e-9 <= high;

test("with no continuity correction it gives the published limits for 5 of 56 against 0 of 29", () => {
  // Newcombe, Statistics in Medicine 17 (1998), example (d), as the R package ratesci records it.
  const { low, high } = differenceInterval([pair("0/29", "5/56")], 0);
  expect([low.toFixed(4), high.toFixed(4)]).toEqual(["-0.0326", "0.1933"]);
});

test.each([
  [1, 1],
  [3, 3],
  [5, 5],
  [10, 10],
  [30, 30],
  [5, 20],
])("with one task of %i and %i attempts it covers at least 95%%, at any two rates", (inBase, inCandidate) => {
  const upTo = (most) => Array.from({ length: most + 1 }, (_, value) => value);
  const binomial = (attempts, rate) =>
    upTo(attempts - 1).reduce(
      (chances) => [...chances, 0].map((chance, at) => chance * (1 - rate) + (chances[at - 1] ?? 0) * rate),
      [1],
    );
  const results = upTo(inBase).flatMap((base) =>
    upTo(inCandidate).map((candidate) => ({
      ...{ base, candidate },
      interval: differenceInterval([pair(`${base}/${inBase}`, `${candidate}/${inCandidate}`)]),
    })),
  );
  const rates = upTo(50).map((step) => step / 50);
  const coverages = rates.flatMap((baseRate) =>
    rates.map((rate) => {
      const [ofBase, ofCandidate] = [binomial(inBase, baseRate), binomial(inCandidate, rate)];
      return results
        .filter(({ interval }) => covers(interval, rate - baseRate))
        .reduce((sum, { base, candidate }) => sum + ofBase[base] * ofCandidate[candidate], 0);
    }),
  );
  expect(Math.min(...coverages)).toBeGreaterThanOrEqual(0.95);
});

const alike = (amount, base, candidate) => Array(amount).fill([base, candidate]);

test.each([
  ["6 × 3, alike", alike(6, 0.9, 0.9), () => 3],
  ["6 × 10, far apart", alike(6, 0.5, 0.9), () => 10],
  ["40 × 1", alike(40, 0.4, 0.6), () => 1],
  ["20 × 5, where only some tasks gain", [...alike(5, 0.1, 0.9), ...alike(15, 0.7, 0.7)], () => 5],
  ["6 × 10, where tasks move both ways", [...alike(3, 0.3, 0.7), ...alike(3, 0.6, 0.4)], () => 10],
  ["8 tasks of 1 to 8 attempts", alike(8, 0.5, 0.7), (task) => task + 1],
])("over many tasks it covers the mean difference at least 95%% of the time: %s", (_, rates, attemptsAt) => {
  const random = seededRandom();
  const truth = rates.reduce((sum, [base, candidate]) => sum + candidate - base, 0) / rates.length;
  const covered = Array.from({ length: 2000 }, () => {
    const pairs = rates.map((own, task) =>
      pair(...own.map((rate) => `${drawPasses(random, attemptsAt(task), rate)}/${attemptsAt(task)}`)),
    );
    return covers(differenceInterval(pairs), truth);
  });
  expect(covered.filter(Boolean).length / 2000).toBeGreaterThanOrEqual(0.95);
});

test("it holds the difference seen, and the interval of any fall of the undetermined attempts", () =>
  holds(pairsOf({ tasks: 4, attempts: 6, undetermined: true }), fc.nat(), (pairs, pick) => {
    const fall = (arm) => decided(arm, pick % (arm.undetermined + 1));
    const fallen = pairs.map(({ base, candidate }) => ({ base: fall(base), candidate: fall(candidate) }));
    const ends = [differenceInterval(fallen), rateDifference(pairs)].flatMap(Object.values);
    expect(ends.filter((end) => !covers(differenceInterval(pairs), end))).toEqual([]);
  }));
