import { existsSync, realpathSync } from "node:fs";
import { usageError } from "../system/error.ts";
import { buildHasEnded, openLogWriter } from "./log-writer.ts";
import { type Manifest, readManifest } from "./manifest.ts";
import { lockTrial } from "./trial-lock.ts";
import { trialFolderOf } from "./trial-paths.ts";

/** A recorded trial that is being judged. Nothing else can serve, check or review it meanwhile. */
export interface HeldTrial extends Disposable {
  logPath: string;
  folder: string;
  manifest: Manifest;
  /** Marks the end of the agent's work in the log, unless that has been done. */
  endBuild(by: string, now: () => number): void;
}

export function holdTrial(logName: string): HeldTrial {
  if (!existsSync(logName)) throw usageError("no_trial", `There is no log ${logName}.`, "Check the path.");
  const logPath = realpathSync(logName);
  const folder = trialFolderOf(logPath);
  const manifest = readManifest(folder);
  if (!manifest) {
    throw usageError(
      "no_trial",
      `${logName} has no trial beside it.`,
      "Give a log that `pdesk serve` wrote.",
    );
  }
  const lock = lockTrial(folder, logName, "Stop `pdesk serve`, `check` or `review` first.");
  return {
    logPath,
    folder,
    manifest,
    endBuild(by, now) {
      if (buildHasEnded(logPath)) return;
      using writer = openLogWriter(logPath, false, now, () => undefined);
      writer.log({ evt: "build_end" }, { by });
    },
    [Symbol.dispose]: () => lock[Symbol.dispose](),
  };
}
