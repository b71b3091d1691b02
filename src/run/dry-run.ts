import { powerOf } from "../score/statistics/power.ts";
import { type DryRun, wordPower } from "../show/dry-run.ts";
import type { Prepared } from "./run.ts";
import { projection } from "./tally.ts";

export function dryRun({
  experiment: { inputs, k, shard, warnings },
  earlier,
  share,
  jobs,
  debrief,
  providers,
}: Prepared): DryRun {
  const { total } = share;
  const done = earlier.filled.size;
  const [tasks, tests] = [inputs.tasks.length, Math.max(1, inputs.arms.length - 1)];
  return {
    ...{ format: 1, dryRun: true, inputs, k, shard, jobs, providers, attempts: total, done, warnings },
    debrief,
    projected: projection(earlier, total - done, jobs),
    power: wordPower(powerOf(tasks, k, tests), { tasks, k, tests }),
  };
}
