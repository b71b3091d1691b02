import { existsSync, realpathSync, statSync } from "node:fs";
import type { Attempt } from "../../record/formats/attempt.ts";
import { type Judged, judge } from "../../score/experiment/judge.ts";
import { usageError } from "../../system/error.ts";
import { accessTo, folderOf, type OpenTrial, openTrial, type TrialOptions } from "./open-trial.ts";

export type Standing = Attempt["status"] | "contaminated";

/** An attempt of a run, as a report would count it now. */
export interface RunAttempt {
  name: string;
  arm: string;
  row: Attempt;
  standing: Standing;
  /** Absent where it has no trial that can be read. */
  log?: string;
  transcripts?: readonly string[];
}

export interface Entry extends RunAttempt {
  /** Absent where it cannot be opened. */
  key?: string;
  /** Once it has been opened. */
  judged?: Judged;
}

/** The trials of a review: one log, or the attempts of a run. Each is opened when it is first asked for. */
export interface Queue extends Disposable {
  /** Empty for one log. */
  entries: readonly Entry[];
  /** The key to begin with. */
  first(): string | undefined;
  open(key: string): Promise<OpenTrial>;
  /** Those that a review can still decide, from the one after `key` round to itself. */
  undetermined(key?: string): Entry[];
  /** Counts an attempt anew, after its review has changed. */
  rejudge(key: string, trial: OpenTrial): void;
}

/** Stays the same from one review to the next, so that a browser's unsaved entries reach this trial and no other. */
function keyOf(log: string): string {
  const { ino, birthtimeMs } = statSync(log);
  return Bun.SHA256.hash(`${realpathSync(log)} ${ino} ${birthtimeMs}`, "hex").slice(0, 16);
}

function unknownTrial(): Error {
  return usageError("unknown_trial", "This review has no such trial.", "Open the address that it printed.");
}

export function queueOfOne(trial: OpenTrial): Queue {
  const own = keyOf(trial.log);
  return {
    entries: [],
    first: () => own,
    open: async (key) => (key === own ? trial : Promise.reject(unknownTrial())),
    undetermined: () => [],
    rejudge: () => undefined,
    [Symbol.dispose]: () => undefined,
  };
}

export function queueOfRun(attempts: readonly RunAttempt[], options: TrialOptions): Queue {
  const entries = attempts.map((each): Entry => {
    const { log } = each;
    return log !== undefined && existsSync(log) && existsSync(folderOf(log))
      ? { ...each, key: keyOf(log) }
      : each;
  });
  const held = new DisposableStack();
  const opened = new Map<string, Promise<OpenTrial>>();
  const undetermined: Queue["undetermined"] = (key) => {
    const after = key === undefined ? 0 : entries.findIndex((entry) => entry.key === key) + 1;
    return [...entries.slice(after), ...entries.slice(0, after)].filter(
      (entry) => entry.standing === "undetermined" && entry.key !== undefined,
    );
  };
  const open = async (key: string): Promise<OpenTrial> => {
    const { log, transcripts } = entries.find((entry) => entry.key === key) ?? {};
    if (log === undefined) throw unknownTrial();
    return held.use(await openTrial({ log, transcripts, access: await accessTo(log, options) }, options));
  };
  return {
    entries,
    undetermined,
    first: () => (undetermined()[0] ?? entries.find(({ key }) => key))?.key,
    open: (key) =>
      opened.getOrInsertComputed(key, () =>
        open(key).catch((error: unknown) => {
          opened.delete(key);
          throw error;
        }),
      ),
    rejudge(key, { log, session }) {
      const [entry, score] = [entries.find((each) => each.key === key), session.score()];
      if (!entry || !score) return;
      const trial = { log, score, check: session.evidence.check, hasDocs: true };
      entry.judged = judge(entry.row, entry.arm, entry.standing === "void" ? undefined : trial);
      entry.standing = standingOf(entry.judged);
    },
    [Symbol.dispose]: () => held.dispose(),
  };
}

/** A contaminated attempt counts as undetermined too, but no review can decide it. */
export function standingOf({ status, contaminated }: Judged): Standing {
  return contaminated ? "contaminated" : status;
}
