import { debriefCharge } from "../record/debrief-file.ts";
import { controlOf, type Inputs } from "../record/formats/experiment.ts";
import { readRuns } from "../record/runs/read-runs.ts";
import { powerOf } from "../score/statistics/power.ts";
import { type DryRun, type EstimateBasis, wordPower } from "../show/dry-run.ts";
import { costAtPrices } from "./earlier.ts";
import type { RunRequest } from "./plan.ts";
import type { Prepared } from "./run.ts";
import { addAttempt, labelIn, projection, scoredBy, slotsLeft, spentOf, type Tally } from "./tally.ts";

/** `from` names other results, on which the estimate rests for each agent that has none in the run's own folder. */
export async function dryRun(
  prepared: Prepared,
  { out, budget }: RunRequest,
  from: readonly string[],
): Promise<DryRun> {
  const { experiment, earlier, share, jobs, debrief, providers } = prepared;
  const { inputs, k, shard, warnings } = experiment;
  const { total } = share;
  const done = earlier.filled.size;
  const left = slotsLeft(share.slots(), earlier);
  const known = structuredClone(earlier);
  const basis: EstimateBasis[] = [];
  for (const label of left.keys()) {
    const attempts = scoredBy(earlier, label);
    if (out !== undefined && attempts > 0)
      basis.push({ agent: label || null, path: out, name: inputs.name, attempts });
    else basis.push(...(await addResults(known, label, prepared, from)));
  }
  const tasks = inputs.tasks.length;
  const tests = Math.max(1, inputs.arms.filter((arm) => controlOf(inputs.arms, arm) !== arm).length);
  return {
    ...{ format: 1, dryRun: true, inputs, k, shard, jobs, providers, attempts: total, done, warnings },
    debrief,
    projected: projection(known, left, jobs),
    basis,
    budget: budget ? { ...budget, spent: spentOf(earlier, budget.unit) } : null,
    power: wordPower(powerOf(tasks, k, tests), { tasks, k, tests }),
  };
}

/** Adds the attempts that the same agent and model made. A bare attempts file names none, so it suits a run of one. */
async function addResults(
  tally: Tally,
  label: string,
  { grid }: Prepared,
  paths: readonly string[],
): Promise<EstimateBasis[]> {
  const { agent } = grid.runnerOf(grid.arms.find((arm) => labelIn(arm) === label) ?? {});
  const isSame = (about: Inputs["agent"]): boolean =>
    ["name", "command", "model"].every((key) => (about[key] ?? null) === (agent.about[key] ?? null));
  const basis: EstimateBasis[] = [];
  for await (const { path, experiment, rows } of readRuns(paths)) {
    const inputs = experiment?.inputs;
    const before = scoredBy(tally, label);
    for (const { attempt, arm, folder } of rows) {
      const about = inputs?.arms.find(({ name }) => name === arm)?.agent?.about ?? inputs?.agent;
      if (about ? !isSame(about) : grid.runners.length > 1) continue;
      const repriced = await costAtPrices(folder, attempt, agent.prices);
      const debrief = debriefCharge(folder, attempt);
      if (repriced === null) addAttempt(tally, attempt, label, debrief);
      else
        addAttempt(tally, { ...attempt, costUsd: repriced }, label, debrief && { ...debrief, costUsd: null });
    }
    const attempts = scoredBy(tally, label) - before;
    basis.push({ agent: label || null, path, name: inputs?.name ?? null, attempts });
  }
  return basis;
}
