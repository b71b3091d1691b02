import { beforeAll, expect, test } from "bun:test";
import { slotsOf } from "../../src/run/plan.ts";
import { runSlots } from "../../src/run/scheduler.ts";
import { addAttempt, emptyTally, keyOf } from "../../src/run/tally.ts";
import { comparisonOf } from "../../src/score/experiment/comparison.ts";
import { judge } from "../../src/score/experiment/judge.ts";
import { matchupOf, sideOf } from "../../src/score/experiment/matchup.ts";
import { seededRandom } from "../../src/score/statistics/random.ts";
import { PLAINLY_WRONG, PROVOKING, RIGHT_WORK, runDepot } from "../support/mishaps.ts";

const EXPERIMENTS = 1000;
const WORK = { ...RIGHT_WORK, "is wrong": PLAINLY_WRONG, ...PROVOKING };

/** The row that the binary wrote for each way of working. The simulation draws its attempts from these. */
const rowOf = {};
beforeAll(async () => {
  const waiting = Object.entries(WORK).values();
  const lane = async () => {
    for (const [name, [script]] of waiting) [rowOf[name]] = (await runDepot(() => script)).rows;
  };
  await Promise.all([lane(), lane()]);
}, 300_000);

test.each(Object.keys(WORK))("an agent that %s", (name) => {
  expect(rowOf[name].status, JSON.stringify(rowOf[name])).toBe(WORK[name][1]);
});

/** One experiment of two arms with the same chance of passing. In the second, each failure is one of `failures`. */
async function experiment(random, { rate, k, failures, hidesVoids }) {
  const [tally, rows] = [emptyTally(), []];
  const plan = { tasks: [{ id: "depot" }], arms: [{ name: "quiet" }, { name: "loud" }], k };
  // A streak of faults stops a run, and its user resumes it.
  while (tally.filled.size < 2 * k) {
    await runSlots({
      ...{ tally, jobs: 1, budget: undefined, signal: new AbortController().signal },
      slots: slotsOf(plan).filter((slot) => !tally.filled.has(keyOf(slot))),
      async attempt({ task, arm, attempt }) {
        const failure =
          arm.name === "loud" ? failures[Math.floor(random() * failures.length)] : rowOf["is wrong"];
        const { status, reason } = random() < rate ? rowOf["is right"] : failure;
        const row = { task, arm: arm.name, attempt, status, reason };
        if (status !== "void" || !hidesVoids) rows.push(row);
        addAttempt(tally, row);
        return { ...row, fault: reason && { code: "upstream_down" } };
      },
    });
  }
  const attempts = rows.map((row) => judge(row, row.arm));
  const run = {
    path: "out",
    identity: "",
    experiment: null,
    arms: ["quiet", "loud"],
    attempts,
    warnings: [],
  };
  return comparisonOf(matchupOf(sideOf(run, "quiet"), sideOf(run, "loud")));
}

async function simulate(name, setting) {
  const random = seededRandom(17);
  let [different, lowRates] = [0, 0];
  for (let made = 0; made < EXPERIMENTS; made++) {
    const { headline, significant, promote, meanRate } = await experiment(random, setting);
    if (significant || promote || !["inconclusive", "unchanged"].includes(headline)) different++;
    lowRates += meanRate.candidate.low;
  }
  const found = { different: different / EXPERIMENTS, lowRate: lowRates / EXPERIMENTS };
  if (process.env.SHOW_FIGURES) console.log(name, setting.rate, setting.k, found);
  return found;
}

const provoked = (status) =>
  Object.keys(PROVOKING)
    .map((name) => rowOf[name])
    .filter((row) => status === undefined || row.status === status);

test.each([
  [0.5, 12],
  [0.5, 30],
  [0.2, 12],
  [0.8, 30],
])(
  "identical agents that pass at %d are called different at most 5%% of the time, in %d attempts",
  async (rate, k) => {
    for (const status of [undefined, "fail", "undetermined"]) {
      const { different, lowRate } = await simulate(status ?? "all", { rate, k, failures: provoked(status) });
      expect(different).toBeLessThanOrEqual(0.05);
      expect(lowRate).toBeCloseTo(rate, 1);
    }
  },
  300_000,
);

test("the simulation does find a difference if those failures are replaced unseen", async () => {
  const failures = provoked().map((row) => ({ ...row, status: "void" }));
  const { different, lowRate } = await simulate("unseen", { rate: 0.5, k: 12, failures, hidesVoids: true });
  expect([different > 0.5, lowRate]).toEqual([true, 1]);
}, 300_000);
