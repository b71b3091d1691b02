import { attemptsInShard, shardOf } from "../../record/formats/shard.ts";
import { partsOf, type Run } from "../../record/runs/read-runs.ts";
import { nameList } from "../../system/text/name-list.ts";
import { count, grouped } from "../../system/text/plural.ts";
import { scoredOf } from "./tallies.ts";

/** How many of an experiment's attempts have a result. Null with no manifest to say. */
export function progressOf(run: Run): { planned: number; done: number } | null {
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

export function unfinishedTexts(run: Run): string[] {
  return partsOf(run).flatMap((part) => unfinishedText(part) ?? []);
}

export function unfinishedText(run: Run): string | null {
  const progress = progressOf(run);
  if (!progress || progress.done >= progress.planned) return null;
  const text = `${run.path} is unfinished, with ${grouped(progress.done)} of ${count(progress.planned, "attempt")} scored.`;
  const { missing = [], of } = run.shards ?? {};
  if (missing.length === 0) return text;
  const numbers = nameList(missing.map(String), 20);
  return `${text} ${missing.length > 1 ? `Shards ${numbers} of ${of} are` : `Shard ${numbers} of ${of} is`} missing.`;
}

/** What would finish an unfinished run. */
export function howToFinish({ shards, experiment, attempts }: Run): string {
  if (experiment?.environment.harbor)
    return "`harbor jobs resume` finishes it, and with `-f ERROR` runs the trials that ended in that error again.";
  if (!shards || !experiment) return "The command that began it resumes it.";
  const { inputs, k } = experiment;
  const size = { tasks: inputs.tasks.length, arms: inputs.arms.length, k };
  const [tasks, arms] = [inputs.tasks.map(({ id }) => id), inputs.arms.map(({ name }) => name)].map(
    (names) => new Map(names.map((name, index) => [name.normalize(), index])),
  );
  const done = Map.groupBy(scoredOf(attempts), ({ arm, row: { task, attempt } }) =>
    shardOf(size, shards.of, { task: tasks?.get(task) ?? 0, arm: arms?.get(arm) ?? 0, attempt }),
  );
  const short = shards.present.filter(
    (index) => (done.get(index)?.length ?? 0) < attemptsInShard(size, { index, of: shards.of }),
  );
  return [
    shards.missing.length > 0 && "Name every shard's folder.",
    short.length > 0 && `Resume shard ${nameList(short.map(String), 20)} with the command that began it.`,
  ]
    .filter(Boolean)
    .join(" ");
}
