import { expect, test } from "bun:test";
import { join } from "node:path";
import * as fc from "fast-check";
import { differenceInterval } from "../../src/score/statistics/difference.ts";
import { exactTest } from "../../src/score/statistics/exact-test.ts";
import { rateInterval, spreadOf } from "../../src/score/statistics/intervals.ts";
import { passHatKs } from "../../src/score/statistics/pass-hat-k.ts";
import { permutationTest } from "../../src/score/statistics/permutation.ts";
import { pair, pairsOf, tally } from "../support/tallies.ts";

const PYTHON = join(import.meta.dir, "../../.tools/scipy/bin/python");

function scipy(figure, cases) {
  const run = Bun.spawnSync([PYTHON, join(import.meta.dir, "scipy-figures.py"), figure], {
    stdin: Buffer.from(JSON.stringify(cases)),
  });
  if (!run.success) throw new Error(run.stderr.toString());
  return JSON.parse(run.stdout.toString());
}

/** To nine significant digits, so that tiny p-values are held to as much as large ones. */
function expectAgreement(figure, cases, ours) {
  const [mine, theirs] = [cases.flatMap(ours), scipy(figure, cases).flat()];
  expect(mine.length).toBe(theirs.length);
  const apart = mine.flatMap((value, at) =>
    Math.abs(value - theirs[at]) <= 1e-9 * Math.abs(theirs[at]) ? [] : [{ at, value, scipy: theirs[at] }],
  );
  expect(apart).toEqual([]);
}

const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 1, numRuns });
const values = (minLength, maxLength) =>
  fc.array(fc.integer({ min: 1000, max: 1200 }), { minLength, maxLength, size: "max" });

test("the exact p-value is that of SciPy's hypergeometrics, summed", async () => {
  const large = [
    [pair("2400/5000", "2550/5000")],
    [pair("10/3000", "300/4000"), pair("900/1000", "1700/2000")],
    Array.from({ length: 500 }, (_, task) => pair(`${task % 5}/4`, `${(task * 7) % 6}/5`)),
  ];
  expectAgreement(
    "exact",
    [...(await sample(pairsOf({ tasks: 12, attempts: 20 }), 300)), ...large],
    (pairs) => exactTest(pairs).pValue,
  );
});

test("for one task with equal arms, it is Fisher's", () => {
  const cases = [3, 10, 25].flatMap((k) =>
    Array.from({ length: (k + 1) ** 2 }, (_, at) =>
      pair(`${at % (k + 1)}/${k}`, `${Math.floor(at / (k + 1))}/${k}`),
    ),
  );
  expectAgreement("fisher", cases, (task) => exactTest([task]).pValue);
});

test("pass^k is the ratio of whole binomial coefficients", async () => {
  const cases = (await sample(pairsOf({ tasks: 10, attempts: 30 }), 100)).map((pairs) =>
    pairs.map(({ base }) => base),
  );
  expectAgreement("pass_hat_k", [...cases, ["1490/1500", "3/4"].map(tally)], passHatKs);
});

test("a rate's interval is Clopper and Pearson's", () => {
  const cases = ["0/1", "1/1", "0/10", "3/10", "10/10", "84/200", "4990/5000"].map(tally);
  expectAgreement("rate", cases, (task) => Object.values(rateInterval([task])));
});

test("the interval for a difference is the one that SciPy finds by search, to six places", async () => {
  const cases = [...(await sample(pairsOf({ tasks: 6, attempts: 20 }), 200)), [pair("300/300", "300/300")]];
  expect(cases.map((pairs) => Object.values(differenceInterval(pairs)))).toEqual(
    scipy("difference", cases).map((ends) => ends.map((end) => expect.closeTo(end, 6))),
  );
});

test("a spread has SciPy's mean, deviation, quartiles and t interval", async () => {
  const cases = (await sample(values(3, 60), 100)).filter((each) => new Set(each).size > 1);
  expectAgreement("spread", cases, (each) => {
    const { mean, sd, q1, median, q3, interval } = spreadOf(each, 0);
    return [mean, sd, q1, median, q3, interval.low, interval.high];
  });
});

test("shuffling is within sampling error of SciPy's every deal, at no shift and at the interval's ends", async () => {
  const cases = await sample(
    fc.array(fc.record({ base: values(4, 5), candidate: values(4, 5) }), { minLength: 2, maxLength: 2 }),
    30,
  );
  const found = cases.map((tasks) => permutationTest(tasks));
  for (const [at, pValue] of scipy("permutation", cases).entries())
    expect(Math.abs(found[at].pValue - pValue)).toBeLessThan(
      4 * Math.sqrt((pValue * (1 - pValue)) / 9999) + 2e-4,
    );

  const atEnds = cases.flatMap((tasks, at) =>
    Object.values(found[at].interval).map((shift) =>
      tasks.map(({ base, candidate }) => ({ base, candidate: candidate.map((value) => value - shift) })),
    ),
  );
  for (const pValue of scipy("permutation", atEnds)) expect(Math.abs(pValue - 0.05)).toBeLessThan(0.012);
});
