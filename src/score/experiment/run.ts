import { type Arm, controlOf } from "../../record/formats/experiment.ts";
import { attemptsInShard, shardOf } from "../../record/formats/shard.ts";
import type { RunHeader } from "../../record/runs/read-runs.ts";
import type { Shards } from "../../record/runs/shards.ts";
import type { Judged } from "./judge.ts";
import { scoredOf } from "./tallies.ts";
import type { Warning } from "./warnings.ts";

/** A run whose attempts have been judged by what their trials' files say today. */
export interface JudgedRun extends RunHeader {
  /** Where it pools several runs. */
  parts?: readonly JudgedRun[];
  attempts: Judged[];
  /** Some trials were begun and never recorded, and what they spent is not known. */
  hasSetAside?: boolean;
  warnings: Warning[];
}

export function partsOf(run: JudgedRun): readonly JudgedRun[] {
  return run.parts ?? [run];
}

/** The arm as its experiment recorded it. Runs are pooled only where they recorded the same. */
export function recordedArm(run: JudgedRun, arm: string): Arm | undefined {
  return recordedArms(run).find(({ name }) => name.normalize() === arm);
}

function recordedArms(run: JudgedRun): Arm[] {
  return partsOf(run).find(({ experiment }) => experiment)?.experiment?.inputs.arms ?? [];
}

/** The arm that this one is tested against: the first, or in a grid that of its own agent. A control gives itself. */
export function controlIn(run: JudgedRun, arm: string): string {
  const recorded = recordedArm(run, arm);
  return recorded?.control ? controlOf(recordedArms(run), recorded).name.normalize() : (run.arms[0] ?? arm);
}

/** How many of an experiment's attempts have a result. */
export interface Progress {
  planned: number;
  done: number;
}

export interface Unfinished extends Progress {
  path: string;
  shards?: Shards;
}

/** Null where no `experiment.json` says what was planned. */
export function progressOf(run: JudgedRun): Progress | null {
  if (!run.experiment) return null;
  const { inputs, k } = run.experiment;
  const wanted = inputs.arms.map(({ name }) => name.normalize());
  const cells = Map.groupBy(scoredOf(run.attempts), ({ arm, row }) => `${arm}\n${row.task}`);
  let done = 0;
  for (const arm of wanted)
    for (const { id } of inputs.tasks)
      done += Math.min(k, cells.get(`${arm}\n${id.normalize()}`)?.length ?? 0);
  return { planned: wanted.length * inputs.tasks.length * k, done };
}

/** The run, or those of the runs that it pools, where they lack attempts that were planned. */
export function unfinishedIn(run: JudgedRun): Unfinished[] {
  return partsOf(run).flatMap((part) => {
    const progress = progressOf(part);
    return progress && progress.done < progress.planned
      ? { path: part.path, shards: part.shards, ...progress }
      : [];
  });
}

/** The numbers of the shards that were read and lack some of their attempts. */
export function unfinishedShards({ shards, experiment, attempts }: JudgedRun): number[] {
  if (!shards || !experiment) return [];
  const { inputs, k } = experiment;
  const size = { tasks: inputs.tasks.length, arms: inputs.arms.length, k };
  const [tasks, arms] = [inputs.tasks.map(({ id }) => id), inputs.arms.map(({ name }) => name)].map(
    (names) => new Map(names.map((name, index) => [name.normalize(), index])),
  );
  const done = Map.groupBy(scoredOf(attempts), ({ arm, row: { task, attempt } }) =>
    shardOf(size, shards.of, { task: tasks?.get(task) ?? 0, arm: arms?.get(arm) ?? 0, attempt }),
  );
  return shards.present.filter(
    (index) => (done.get(index)?.length ?? 0) < attemptsInShard(size, { index, of: shards.of }),
  );
}
