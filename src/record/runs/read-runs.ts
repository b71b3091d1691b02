import { basename, resolve } from "node:path";
import { usageError } from "../../system/error.ts";
import { type Experiment, MOST_ARMS } from "../formats/experiment.ts";
import { type Located, locate, type Source, type SourceRow } from "./locate.ts";
import { groupsOfShards, isShard, mergeShards, type Shards, type SourceGroup } from "./shards.ts";
import type { ReadWarning } from "./warnings.ts";

const CONTROL_NAMES = ["baseline", "base", "control", "html"];

/** What identifies a run: one experiment, or one attempts file that belongs to none. */
export interface RunHeader {
  /** As the user gave it. */
  path: string;
  /** Equal for two paths to one file, and for two copies of one experiment. */
  identity: string;
  experiment: Experiment | null;
  /** Where it was made in shards. */
  shards?: Shards;
  /** The control first. */
  arms: string[];
}

export interface RecordedAttempt extends SourceRow {
  arm: string;
  /** Where the paths in its row start. */
  folder: string;
}

/** A run with its rows as they were written. Its trials' files have not been opened. */
export interface RecordedRun extends RunHeader {
  rows: RecordedAttempt[];
  warnings: ReadWarning[];
}

/** A run for each experiment that the paths name, one at a time. Its shards and copies make one run, with each row once. */
export async function* readRuns(paths: readonly string[]): AsyncGenerator<RecordedRun> {
  for (const group of groupsOf(paths.map(locate))) yield await readGroup(group);
}

/** Several paths must be the shards of one experiment. */
export function readRun(paths: readonly string[]): Promise<RecordedRun> {
  const found = paths.map(locate);
  const [only, another] = found.length > 1 ? [mergeShards(found)] : groupsOf(found);
  if (only && !another) return readGroup(only);
  throw usageError(
    "several_runs",
    `${paths[0]} holds several scenarios or agents.`,
    "`pdesk report` tests the arms of each. To compare, give each a job of its own.",
  );
}

/** Whether the paths are the parts of one run, where two paths would otherwise be two runs. */
export function areShards(paths: readonly string[]): boolean {
  const isPart = ({ sources }: Located): boolean =>
    sources.every((source) => isShard(source) && source.experiment.shard.of > 1) &&
    (paths.length > 2 || sources.length === 1);
  return paths.length > 1 && paths.map(locate).every(isPart);
}

/** In the order of the paths. */
function groupsOf(found: readonly Located[]): SourceGroup[] {
  const sources = found.flatMap((each) => each.sources);
  const copies = Map.groupBy(
    sources.filter((source) => !isShard(source)),
    ({ identity }) => identity,
  );
  const plain = Array.from(copies.values()).flatMap((same): SourceGroup[] =>
    same
      .slice(0, 1)
      .map(({ path, identity, experiment }) => ({ path, identity, experiment, sources: same, warnings: [] })),
  );
  const placeOf = (group: SourceGroup): number =>
    sources.findIndex((source) => group.sources.includes(source));
  return [...plain, ...groupsOfShards(found.filter((each) => each.sources.some(isShard)))].sort(
    (a, b) => placeOf(a) - placeOf(b),
  );
}

async function readGroup(group: SourceGroup): Promise<RecordedRun> {
  const { path, identity, experiment, shards } = group;
  const declared = experiment?.inputs.arms.map(({ name }) => name.normalize()) ?? [];
  const unnamedArm =
    (declared.length === 1 ? declared[0] : undefined) ??
    basename(resolve(path)).replace(/\.(jsonl?|ndjson)$/i, "");
  const read = await readSources(group.sources, unnamedArm);
  if (!experiment && read.rows.length === 0)
    throw usageError("no_attempts", `${path} holds no attempts.`, "Check the path.");

  const { rows, warnings: ofRows } = distinctRows(read.rows);
  const seen = [...new Set(rows.map(({ arm }) => arm))];
  if (seen.length > MOST_ARMS)
    throw usageError(
      "too_many_arms",
      `${path} names more than ${MOST_ARMS} arms.`,
      'See that "arm" holds the name of an arm.',
    );
  const controls = CONTROL_NAMES.flatMap((name) => seen.filter((arm) => arm.toLowerCase() === name));
  const arms = [...new Set([...declared, ...controls.slice(0, 1), ...seen])];
  const stored = experiment?.warnings.map((text): ReadWarning => ({ code: "stored", text })) ?? [];
  const warnings = [...group.warnings, ...read.warnings, ...ofRows, ...stored];
  return { path, identity, experiment, shards, arms, rows, warnings };
}

async function readSources(
  sources: readonly Source[],
  unnamedArm: string,
): Promise<Pick<RecordedRun, "rows" | "warnings">> {
  const warnings: ReadWarning[] = [];
  const rows: RecordedAttempt[] = [];
  for (const [index, source] of sources.entries()) {
    const earlier = sources.slice(0, index);
    const original = earlier.find((each) => each.identity === source.identity);
    if (original) warnings.push({ code: "copied_run", path: source.path, original: original.path });
    if (earlier.some(({ place }) => place === source.place)) continue;
    const read = await source.read();
    warnings.push(...read.warnings);
    for (const row of read.rows)
      rows.push({ ...row, arm: row.attempt.arm ?? unnamedArm, folder: source.folder });
  }
  return { rows, warnings };
}

/** Drops rows that repeat an earlier one, and refuses two different results for one attempt. */
function distinctRows(all: readonly RecordedAttempt[]): Pick<RecordedRun, "rows" | "warnings"> {
  const [results, voids] = [new Map<string, RecordedAttempt>(), new Set<string>()];
  const repeated: string[] = [];
  const rows = all.filter((row) => {
    const { task, attempt, status, startedAt } = row.attempt;
    const key = JSON.stringify([row.arm, task, attempt]);
    const result = results.get(key);
    if (status === "void") {
      // An attempt can be void twice in the same words, so equal rows are copies only with a further sign.
      const text = JSON.stringify(row.attempt);
      const copied = voids.has(text) && (result !== undefined || startedAt !== undefined);
      voids.add(text);
      if (!copied) return true;
    } else if (result === undefined) {
      results.set(key, row);
      return true;
    } else if (!Bun.deepEquals(result.attempt, row.attempt)) {
      throw usageError(
        "conflicting_attempts",
        `${row.place}: attempt ${attempt} of task "${task}" already has a different result, at ${result.place}.`,
        'Give each attempt its own number, name the "arm" of each, or keep separate runs in separate files.',
      );
    }
    repeated.push(row.place);
    return false;
  });
  const repeats: ReadWarning[] = repeated.length > 0 ? [{ code: "repeated_rows", places: repeated }] : [];
  return { rows, warnings: [...repeats, ...namesThatDifferInCase(rows)] };
}

function namesThatDifferInCase(rows: readonly RecordedAttempt[]): ReadWarning[] {
  return (["task", "arm"] as const).flatMap((key) => {
    const names = new Set(rows.flatMap(({ attempt }) => attempt[key] ?? []));
    const alike = [...Map.groupBy(names, (name) => name.toLowerCase()).values()].filter(
      ({ length }) => length > 1,
    );
    return alike.length > 0 ? [{ code: "names_differ_in_case", of: key, names: alike.flat() }] : [];
  });
}
