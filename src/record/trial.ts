import { existsSync, mkdirSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { type PdeskError, usageError, writeError } from "../system/error.ts";
import { buildHasEnded, type LogWriter, openLogWriter } from "./log-writer.ts";
import { type Manifest, readManifest, writeManifest } from "./manifest.ts";
import { lockTrial } from "./trial-lock.ts";
import { trialFolderOf } from "./trial-paths.ts";

export interface Trial extends Pick<LogWriter, "log" | "stage" | "written"> {
  logPath: string;
  folder: string;
  /** Settles if the log can no longer be written. */
  failed: Promise<PdeskError>;
  /** Where `--fresh` put the old log. */
  movedTo?: string;
}

/** Sole use of a trial's files. Nothing recorded is changed until `begin`. */
export interface TrialClaim extends Disposable {
  /** The trial that would be resumed. */
  previous?: { manifest: Manifest; ended: boolean };
  begin(manifest: Manifest, now: () => number): Trial;
}

export function claimTrial(logName: string, fresh: boolean): TrialClaim {
  return onDisk(logName, () => {
    const logPath = existsSync(logName) ? realpathSync(logName) : resolve(logName);
    const folder = trialFolderOf(logPath);
    if (existsSync(logPath) && !statSync(logPath).isFile()) {
      throw usageError(
        "unwritable_log",
        `Cannot write the log ${logName}: it is not a file.`,
        "Pass --log FILE.",
      );
    }
    using held = new DisposableStack();
    const unused = (): boolean => !existsSync(logPath) || statSync(logPath).size === 0;
    let lock: Disposable;
    const acquire = (): void => {
      if (!existsSync(folder)) mkdirSync(folder);
      lock = lockTrial(folder, logName, "Stop it first, or pass --log with another name.");
    };
    let created = !existsSync(folder);
    let logCreated = false;
    acquire();
    held.defer(() => {
      // A server that never got as far as its first event leaves nothing behind.
      const abandoned = unused();
      if (abandoned && logCreated) rmSync(logPath, { force: true });
      lock[Symbol.dispose]();
      if (created && (abandoned || !readManifest(folder))) rmSync(folder, { recursive: true, force: true });
    });

    const manifest = fresh ? undefined : readManifest(folder);
    if (!fresh) refuseHalfATrial(logName, manifest !== undefined, existsSync(logPath), unused());
    const ended = manifest !== undefined && buildHasEnded(logPath);
    const claim = held.move();
    return {
      previous: manifest && { manifest, ended },
      begin: (next, now) =>
        onDisk(logName, () => {
          let movedTo: string | undefined;
          if (fresh && !(created && unused())) {
            movedTo = freeName(logPath);
            if (existsSync(logPath)) renameSync(logPath, movedTo);
            if (!created) {
              lock[Symbol.dispose]();
              renameSync(folder, trialFolderOf(movedTo));
              acquire();
              created = true;
            }
          }
          logCreated = !existsSync(logPath);
          const failure = Promise.withResolvers<PdeskError>();
          const { log, stage, written } = claim.use(
            openLogWriter(logPath, ended, now, (error) =>
              failure.resolve(writeError(`the log ${logName}`, error)),
            ),
          );
          writeManifest(folder, next);
          return { logPath, folder, log, stage, written, failed: failure.promise, movedTo };
        }),
      [Symbol.dispose]: () => claim.dispose(),
    };
  });
}

function refuseHalfATrial(logName: string, hasManifest: boolean, hasLog: boolean, emptyLog: boolean): void {
  const remedy = "Pass --fresh to move it aside, or --log with another name.";
  if (!hasManifest && !emptyLog) {
    throw usageError("log_exists", `${logName} exists and has no trial beside it to resume.`, remedy);
  }
  if (hasManifest && !hasLog) {
    throw usageError(
      "log_missing",
      `${trialFolderOf(logName)} exists but its log ${logName} is gone.`,
      remedy,
    );
  }
}

function freeName(logPath: string): string {
  for (let number = 1; ; number++) {
    const name = `${logPath.replace(/\.log$/i, "")}.${number}.log`;
    if (!existsSync(name) && !existsSync(trialFolderOf(name))) return name;
  }
}

function onDisk<Result>(logName: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw writeError(`the log ${logName}`, error);
  }
}
