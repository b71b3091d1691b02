import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { usageError } from "../../system/error.ts";
import { foldersBelow } from "../../system/folders-below.ts";
import { nameList } from "../../system/text/name-list.ts";
import { Experiment } from "../formats/experiment.ts";
import { jobSources } from "../harbor/job.ts";
import { isHarborJob } from "../harbor/trial.ts";
import type { HarborReason } from "../harbor/verdict.ts";
import { readStored } from "../stored-json.ts";
import { RESULTS_FILES } from "../trial-paths.ts";
import { type PlacedAttempt, readAttemptsFile } from "./attempts-file.ts";
import type { ReadWarning } from "./warnings.ts";

/** A row as its source gives it. Only those of a Harbor job have the last two keys. */
export interface SourceRow extends PlacedAttempt {
  /** They take the place of those in the trial's own folder. */
  transcripts?: string[];
  /** It takes the place of the row's `reason`. */
  harborReason?: HarborReason;
}

/** One place that holds attempts. */
export interface Source {
  path: string;
  /** Equal for two paths to one file, and for two copies of one experiment or shard. */
  identity: string;
  /** Equal only for two paths to the same place. */
  place: string;
  experiment: Experiment | null;
  /** Where the paths in its rows start. */
  folder: string;
  read(): Promise<{ rows: SourceRow[]; warnings: ReadWarning[] }>;
}

/** What one of the user's paths leads to. */
export interface Located {
  path: string;
  sources: Source[];
  warnings: ReadWarning[];
}

/** An attempts file, an experiment's folder, a Harbor job, or a folder with shards somewhere below it. */
export function locate(path: string): Located {
  if (!existsSync(path)) {
    const remedy = "Name the folder that `pdesk run --out` wrote, or an attempts file.";
    throw usageError("no_results", `Cannot read ${path}: no such file or folder.`, remedy);
  }
  if (!statSync(path).isDirectory()) {
    const file = basename(path) === RESULTS_FILES.experiment ? attemptsIn(dirname(path)) : path;
    return { path, sources: [sourceOf(path, file)], warnings: [] };
  }
  if (holdsResults(path)) return { path, sources: [sourceOf(path, attemptsIn(path))], warnings: [] };
  if (isHarborJob(path)) return { path, sources: jobSources(path), warnings: [] };

  const below = foldersBelow(path, (folder) => holdsResults(folder) || isHarborJob(folder));
  const sources = below
    .filter(holdsResults)
    .map((folder) => sourceOf(folder, attemptsIn(folder)))
    .filter(({ experiment }) => experiment?.shard);
  const others = below.filter((folder) => !sources.some((source) => source.path === folder));
  if (sources.length === 0) {
    const remedy =
      others.length > 0
        ? `Name the folder that you mean: ${nameList(others, 3)}.`
        : "Name the folder that `pdesk run --out` wrote, or a Harbor job. For trials made with `serve`, use `pdesk score`.";
    throw usageError("no_results", `${path} holds no ${RESULTS_FILES.attempts}.`, remedy);
  }
  return {
    path,
    sources,
    warnings: others.length > 0 ? [{ code: "not_shards", folders: others }] : [],
  };
}

function attemptsIn(folder: string): string {
  return join(folder, RESULTS_FILES.attempts);
}

function holdsResults(folder: string): boolean {
  return existsSync(attemptsIn(folder)) || existsSync(join(folder, RESULTS_FILES.experiment));
}

function sourceOf(path: string, file: string): Source {
  const folder = dirname(file);
  // Another file in an experiment's folder may hold anything, so the manifest does not speak for it.
  const experiment =
    basename(file) === RESULTS_FILES.attempts
      ? readStored(
          join(folder, RESULTS_FILES.experiment),
          Experiment,
          `Restore it, or copy ${RESULTS_FILES.attempts} elsewhere and name that.`,
        )
      : undefined;
  const read: Source["read"] = async () =>
    existsSync(file) ? readAttemptsFile(file) : { rows: [], warnings: [] };
  if (experiment) {
    const place = realpathSync(existsSync(file) ? file : folder);
    return { path, folder, experiment, read, place, identity: `experiment ${experiment.id}` };
  }
  const { dev, ino } = statSync(file);
  const identity = `file ${dev} ${ino}`;
  return { path, folder, experiment: null, read, place: identity, identity };
}
