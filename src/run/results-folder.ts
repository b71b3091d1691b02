import { appendFileSync, existsSync, mkdirSync, readdirSync, renameSync, truncateSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import * as v from "valibot";
import { Attempt } from "../record/formats/attempt.ts";
import { Experiment, namesTasks } from "../record/formats/experiment.ts";
import { ATTEMPTS_MIB } from "../record/runs/attempts-file.ts";
import { readStored, writeStored } from "../record/stored-json.ts";
import { lockTrial } from "../record/trial-lock.ts";
import { RESULTS_FILES, SET_ASIDE } from "../record/trial-paths.ts";
import { environmentError, PdeskError, reasonOf, usageError } from "../system/error.ts";
import { parseJson } from "../system/json.ts";
import { maskedJson } from "../system/secrets/known.ts";
import { readInput } from "../system/text/text-file.ts";
import { refuseChanged } from "./manifest.ts";
import type { Slot } from "./plan.ts";

const TRIALS = "trials";

/** A row, less the slot that it fills. */
export type AttemptResult = Omit<Attempt, "task" | "arm" | "attempt">;

/** Sole use of an experiment's folder. A line in attempts.jsonl is what makes an attempt count. */
export interface ResultsFolder extends Disposable {
  /** The attempts that were there already. */
  earlier: Attempt[];
  /** The folders to which unfinished trials were moved. */
  setAside: string[];
  /** A path for a new trial, without `.log` or `.trial`. */
  stemFor(slot: Slot): string;
  record(slot: Slot, stem: string, result: AttemptResult): Attempt;
}

/** Refuses a folder that holds anything but this experiment. Gives the attempts that it has so far, and changes nothing. */
export function attemptsSoFar(folder: string, experiment: Experiment): Attempt[] {
  return onDisk(folder, () => {
    refuseOtherUse(folder, experiment);
    return attemptsIn(wholeLines(folder), folder);
  });
}

export function openResults(folder: string, experiment: Experiment): ResultsFolder {
  return onDisk(folder, () => {
    mkdirSync(folder, { recursive: true });
    using held = new DisposableStack();
    held.use(lockTrial(folder, folder, "Wait for that run to end, or pass another --out."));
    refuseOtherUse(folder, experiment);
    const lines = wholeLines(folder);
    const earlier = attemptsIn(lines, folder);
    if (!existsSync(join(folder, RESULTS_FILES.experiment)))
      writeStored(join(folder, RESULTS_FILES.experiment), experiment);
    appendFileSync(attemptsFile(folder), "");
    truncateSync(attemptsFile(folder), lines.length);
    if (lines.length > lines.lastIndexOf("\n") + 1) appendFileSync(attemptsFile(folder), "\n");
    mkdirSync(join(folder, TRIALS), { recursive: true });
    const setAside = setAsideUnfinished(folder, earlier);
    const starting = new Set<string>();
    const owned = held.move();

    return {
      earlier,
      setAside,
      stemFor({ task, arm, attempt }) {
        const words = namesTasks(experiment.inputs) ? [arm.name, task, attempt] : [arm.name, attempt];
        const name = words
          .map((word) =>
            String(word)
              .toLowerCase()
              .replace(/[^a-z\d+]+/g, "-")
              .slice(0, 60),
          )
          .join("-");
        for (let again = 1; ; again++) {
          const stem = resolve(folder, TRIALS, again === 1 ? name : `${name}.${again}`);
          if (starting.has(stem) || existsSync(`${stem}.trial`)) continue;
          starting.add(stem);
          return stem;
        }
      },
      record({ task, arm, attempt }, stem, { status, ...result }) {
        const place = (ending: string): string | undefined =>
          existsSync(stem + ending) ? `${TRIALS}/${basename(stem)}${ending}` : undefined;
        const row: Attempt = {
          task,
          arm: arm.name,
          attempt,
          status,
          format: 1,
          ...result,
          trial: place(".trial"),
          log: place(".log"),
        };
        onDisk(folder, () => appendFileSync(attemptsFile(folder), `${maskedJson(row)}\n`, { flush: true }));
        starting.delete(stem);
        return row;
      },
      [Symbol.dispose]: () => owned.dispose(),
    };
  });
}

function refuseOtherUse(folder: string, experiment: Experiment): void {
  const begun = readStored(
    join(folder, RESULTS_FILES.experiment),
    Experiment,
    "Restore it, or pass another --out.",
  );
  if (begun) refuseChanged(begun, experiment, folder);
  else if (
    existsSync(folder) &&
    readdirSync(folder).some((name) => !/^(lock|experiment\.json\.new|\..*)$/.test(name))
  )
    throw usageError("bad_out", `${folder} is not empty, and holds no experiment.`, "Pass another --out.");
}

function attemptsIn(lines: Buffer, folder: string): Attempt[] {
  return lines
    .toString()
    .split("\n")
    .flatMap((line, index) => {
      if (line.trim() === "") return [];
      const row = v.safeParse(Attempt, parseJson(line.trim()));
      if (row.success) return row.output;
      throw usageError(
        "bad_attempts",
        `${attemptsFile(folder)}, line ${index + 1} is damaged.`,
        "Restore it, or remove the line to run that attempt again.",
      );
    });
}

function attemptsFile(folder: string): string {
  return join(folder, RESULTS_FILES.attempts);
}

/** Without a last line that a kill cut short. */
function wholeLines(folder: string): Buffer {
  const file = attemptsFile(folder);
  const bytes = existsSync(file) ? readInput(file, "the attempts file", ATTEMPTS_MIB) : Buffer.alloc(0);
  const end = bytes.lastIndexOf("\n") + 1;
  return parseJson(bytes.subarray(end).toString()) === undefined ? bytes.subarray(0, end) : bytes;
}

function setAsideUnfinished(folder: string, attempts: readonly Attempt[]): string[] {
  const counted = new Set(attempts.flatMap(({ trial, log }) => [trial, log]));
  const strays = readdirSync(join(folder, TRIALS)).filter(
    (name) => /\.(trial|log)$/.test(name) && !counted.has(`${TRIALS}/${name}`),
  );
  if (strays.length === 0) return [];
  let number = 1;
  while (existsSync(join(folder, SET_ASIDE, String(number)))) number++;
  const shelf = join(folder, SET_ASIDE, String(number));
  mkdirSync(shelf, { recursive: true });
  for (const name of strays) renameSync(join(folder, TRIALS, name), join(shelf, name));
  return [...new Set(strays.map((name) => join(shelf, name.replace(/\.\w+$/, ".trial"))))];
}

function onDisk<Result>(folder: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (error instanceof PdeskError) throw error;
    throw environmentError(
      "unwritable_results",
      `Cannot use ${folder}: ${reasonOf(error)}.`,
      "Mend that, or pass another --out.",
    );
  }
}
