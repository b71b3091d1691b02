import { lstatSync, readdirSync, realpathSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { Experiment } from "../../record/formats/experiment.ts";
import { readStored } from "../../record/stored-json.ts";
import { lockTrial } from "../../record/trial-lock.ts";
import { RESULTS_FILES } from "../../record/trial-paths.ts";
import { cacheFolder } from "../../system/cache-folder.ts";
import { isFolder } from "../../system/disk-paths.ts";
import { PdeskError } from "../../system/error.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { attemptsSoFar } from "../results-folder.ts";
import reuseLimit from "./reuse-limit.json";

/** Models and test servers change without a sign, so older results are not reused. The GitHub Action reads the limit too. */
const FRESH_FOR_MS = reuseLimit.days * 24 * 3_600_000;
/** A task, the key of its inputs, and how many folders have had that key. */
const SERIES = /^([\w-]+-[\da-f]{16})-(\d+)$/;

/** The results folders in a store, but for any that is damaged. */
export function resultsIn(store: string): { folder: string; experiment: Experiment }[] {
  return seriesIn(store).flatMap((name) => {
    const folder = join(store, name);
    const experiment = experimentIn(folder);
    return experiment ? { folder, experiment } : [];
  });
}

/** The folder for the attempts at a task with these inputs: the newest, unless that is stale or damaged. */
export function seriesFolder(store: string, task: string, { inputs }: Experiment, now: number): string {
  const key = Bun.SHA256.hash(JSON.stringify(inputs), "hex").slice(0, 16);
  const stem = `${task.replace(/[^\w-]+/g, "-").slice(0, 60)}-${key}`;
  const numbers = seriesIn(store).map((name) => SERIES.exec(name) ?? []);
  const last = Math.max(1, ...numbers.flatMap(([, own, number]) => (own === stem ? Number(number) : [])));
  const begun = experimentIn(join(store, `${stem}-${last}`));
  const isOver = begun === null || (begun !== undefined && now - begun.createdAt >= FRESH_FOR_MS);
  return join(store, `${stem}-${isOver ? last + 1 : last}`);
}

/** A scenario's store in the user's cache. The stale folders of every scenario there are deleted first. */
export async function defaultStore(scenarioFolder: string, now: number): Promise<string> {
  const own = Bun.SHA256.hash(realpathSync(scenarioFolder), "hex").slice(0, 16);
  const store = cacheFolder(`gate/${own}`, "the gate keeps its attempts");
  const stale = foldersIn(dirname(store), /^[\da-f]{16}$/)
    .map((name) => join(dirname(store), name))
    .flatMap((each) => seriesIn(each).map((name) => join(each, name)))
    .filter((folder) => {
      const begun = experimentIn(folder)?.createdAt ?? lstatSync(folder, { throwIfNoEntry: false })?.mtimeMs;
      return now - (begun ?? now) >= FRESH_FOR_MS;
    });
  if (stale.length === 0) return store;
  // Moved in one step, so that no other gate sees half a folder.
  await using bin = scratchFolder(store);
  for (const [index, folder] of stale.entries())
    try {
      using _lock = lockTrial(folder, folder, "");
      renameSync(folder, join(bin.path, String(index)));
    } catch {
      // Another gate is using it or has deleted it, or it is not this user's to delete.
    }
  return store;
}

function seriesIn(store: string): string[] {
  return foldersIn(store, SERIES);
}

/** Links are left out. */
function foldersIn(parent: string, pattern: RegExp): string[] {
  const entries = isFolder(parent) ? readdirSync(parent, { withFileTypes: true }) : [];
  return entries.flatMap((entry) => (entry.isDirectory() && pattern.test(entry.name) ? entry.name : []));
}

/** Null where it or its attempts cannot be read, and undefined where there is none. */
function experimentIn(folder: string): Experiment | null | undefined {
  try {
    const experiment = readStored(join(folder, RESULTS_FILES.experiment), Experiment, "");
    if (experiment) attemptsSoFar(folder, experiment);
    return experiment;
  } catch (error) {
    if (error instanceof PdeskError) return null;
    throw error;
  }
}
