import { basename, resolve } from "node:path";
import { withDoubts } from "../../score/experiment/in-doubt.ts";
import { type Judged, judge, labelOf } from "../../score/experiment/judge.ts";
import { trialWarnings } from "../../score/experiment/trial-warnings.ts";
import { usageError } from "../../system/error.ts";
import { nameList } from "../../system/text/name-list.ts";
import type { Experiment } from "../formats/experiment.ts";
import { RESULTS_FILES } from "../trial-paths.ts";
import { distinctRows } from "./distinct.ts";
import { type Found, locate, type SourceRow } from "./locate.ts";
import { type Group, groupsOfShards, isShard, merged, type Shards } from "./shards.ts";

const MOST_ARMS = 100;
const CONTROL_NAMES = ["baseline", "base", "control", "html"];

/** One experiment, or one attempts file that belongs to none. */
export interface Run {
  /** As the user gave it. */
  path: string;
  /** Equal for two paths to one file, and for two copies of one experiment. */
  identity: string;
  experiment: Experiment | null;
  /** Where it was made in shards. */
  shards?: Shards;
  /** Where it pools several runs. */
  parts?: readonly Run[];
  /** The control first. */
  arms: string[];
  attempts: Judged[];
  warnings: string[];
}

export function partsOf(run: Run): readonly Run[] {
  return run.parts ?? [run];
}

/** A run for each experiment that the paths name. Its shards and copies make one run, with each row once. */
export async function readRuns(paths: readonly string[]): Promise<Run[]> {
  const runs: Run[] = [];
  for (const group of groupsOf(paths.map(locate))) runs.push(await runOf(group));
  return runs;
}

/** Several paths must be the shards of one experiment. */
export function readRun(...paths: string[]): Promise<Run> {
  const found = paths.map(locate);
  const [only, another] = found.length > 1 ? [merged(found)] : groupsOf(found);
  if (only && !another) return runOf(only);
  throw usageError(
    "several_runs",
    `${paths[0]} holds several scenarios or agents.`,
    "`pdesk report` tests the arms of each. To compare, give each a job of its own.",
  );
}

/** Whether the paths are the parts of one run, where two paths would otherwise be two runs. */
export function areShards(paths: readonly string[]): boolean {
  const isPart = ({ sources }: Found): boolean =>
    sources.every((source) => isShard(source) && source.experiment.shard.of > 1) &&
    (paths.length > 2 || sources.length === 1);
  return paths.length > 1 && paths.map(locate).every(isPart);
}

/** In the order of the paths. */
function groupsOf(found: readonly Found[]): Group[] {
  const sources = found.flatMap((each) => each.sources);
  const copies = Map.groupBy(
    sources.filter((source) => !isShard(source)),
    ({ identity }) => identity,
  );
  const plain = Array.from(copies.values()).flatMap((same): Group[] =>
    same
      .slice(0, 1)
      .map(({ path, identity, experiment }) => ({ path, identity, experiment, sources: same, warnings: [] })),
  );
  const placeOf = (group: Group): number => sources.findIndex((source) => group.sources.includes(source));
  return [...plain, ...groupsOfShards(found.filter((each) => each.sources.some(isShard)))].sort(
    (a, b) => placeOf(a) - placeOf(b),
  );
}

async function runOf({ path, identity, experiment, shards, sources, ...group }: Group): Promise<Run> {
  const warnings = [...group.warnings];
  const rows: (SourceRow & { folder: string })[] = [];
  for (const [index, source] of sources.entries()) {
    const earlier = sources.slice(0, index);
    const original = earlier.find((each) => each.identity === source.identity);
    if (original)
      warnings.push(`${source.path} is the same run as ${original.path}. Each attempt is counted once.`);
    if (earlier.some(({ place }) => place === source.place)) continue;
    const read = await source.read();
    warnings.push(...read.warnings);
    for (const row of read.rows) rows.push({ ...row, folder: source.folder });
  }
  if (!experiment && rows.length === 0)
    throw usageError("no_attempts", `${path} holds no attempts.`, "Check the path.");

  const declared = experiment?.inputs.arms.map(({ name }) => name.normalize()) ?? [];
  const unnamed =
    (declared.length === 1 ? declared[0] : undefined) ??
    basename(resolve(path)).replace(/\.(jsonl?|ndjson)$/i, "");
  const distinct = distinctRows(rows, unnamed);
  const seen = [...new Set(distinct.rows.map(({ attempt }) => attempt.arm ?? unnamed))];
  if (seen.length > MOST_ARMS)
    throw usageError(
      "too_many_arms",
      `${path} names more than ${MOST_ARMS} arms.`,
      'See that "arm" holds the name of an arm.',
    );
  const attempts: Judged[] = [];
  for (const { attempt, folder, transcripts } of distinct.rows)
    attempts.push(withDoubts(await judge(attempt, attempt.arm ?? unnamed, folder, transcripts)));

  const control = CONTROL_NAMES.flatMap((name) => seen.filter((arm) => arm.toLowerCase() === name)).slice(
    0,
    1,
  );
  const arms = [...new Set([...declared, ...control, ...seen])];
  const notes = [
    ...warnings,
    ...distinct.warnings,
    ...(experiment ? [...experiment.warnings, ...unplanned(experiment, attempts)] : []),
    ...trialWarnings(attempts),
  ];
  return { path, identity, experiment, shards, arms, attempts, warnings: notes };
}

function unplanned({ inputs, k }: Experiment, attempts: readonly Judged[]): string[] {
  const arms = new Set(inputs.arms.map(({ name }) => name.normalize()));
  const tasks = new Set(inputs.tasks.map(({ id }) => id.normalize()));
  const strays = attempts.filter(({ arm, row }) => !arms.has(arm) || !tasks.has(row.task) || row.attempt > k);
  const names = strays.map((stray) => `${stray.arm} ${labelOf(stray)}`);
  return strays.length > 0
    ? [
        `These are counted, but ${RESULTS_FILES.experiment} did not plan them, so they may be of another run: ${nameList(names, 3)}.`,
      ]
    : [];
}
