import { existsSync, mkdirSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { type PdeskError, usageError, writeError, writing } from "../system/error.ts";
import { buildHasEnded, type LogWriter, openLogWriter } from "./log-writer.ts";
import { type Manifest, readManifest, writeManifest } from "./manifest.ts";
import { lockTrial } from "./trial-lock.ts";
import { trialFolderOf } from "./trial-paths.ts";

/** A trial that is being served, with its log open. */
export interface OpenTrial extends Pick<LogWriter, "log" | "stage" | "written"> {
  logPath: string;
  folder: string;
  /** Settles if the log can no longer be written. */
  failed: Promise<PdeskError>;
  /** Where `--fresh` put the old log. */
  movedTo?: string;
}

/** Sole use of a trial's files. Nothing recorded is changed until `begin`. */
export interface ReservedTrial extends Disposable {
  /** The trial that would be resumed. */
  previous?: { manifest: Manifest; ended: boolean };
  begin(manifest: Manifest, now: () => number): OpenTrial;
}

export function reserveTrial(logName: string, fresh: boolean): ReservedTrial {
  return writing(`the log ${logName}`, () => {
    const logPath = logPathOf(logName);
    const folder = trialFolderOf(logPath);
    using untilReserved = new DisposableStack();
    const files = untilReserved.use(lockFiles(logPath, logName));
    const manifest = fresh ? undefined : readManifest(folder);
    if (!fresh) refuseHalfATrial(logName, manifest !== undefined, existsSync(logPath), isEmpty(logPath));
    const ended = manifest !== undefined && buildHasEnded(logPath);
    const held = untilReserved.move();

    function begin(next: Manifest, now: () => number): OpenTrial {
      const movedTo = fresh ? files.moveAside() : undefined;
      const failure = Promise.withResolvers<PdeskError>();
      const onFailure = (error: unknown): void => failure.resolve(writeError(`the log ${logName}`, error));
      const { log, stage, written } = held.use(files.openLog(ended, now, onFailure));
      writeManifest(folder, next);
      return { logPath, folder, log, stage, written, failed: failure.promise, movedTo };
    }

    return {
      previous: manifest && { manifest, ended },
      begin: (next, now) => writing(`the log ${logName}`, () => begin(next, now)),
      [Symbol.dispose]: () => held.dispose(),
    };
  });
}

/** A log and its folder, under the folder's lock. What was made for a trial that logs nothing is removed on disposal. */
interface LockedFiles extends Disposable {
  /** Makes room for a new trial. Gives the old log's new path, unless there was nothing to move. */
  moveAside(): string | undefined;
  openLog(ended: boolean, now: () => number, onFailure: (error: unknown) => void): LogWriter;
}

function lockFiles(logPath: string, logName: string): LockedFiles {
  const folder = trialFolderOf(logPath);
  const lockFolder = (): Disposable => {
    if (!existsSync(folder)) mkdirSync(folder);
    return lockTrial(folder, logName, "Stop it first, or pass --log with another name.");
  };
  let madeFolder = !existsSync(folder);
  let madeLog = false;
  let lock = lockFolder();
  return {
    moveAside() {
      if (madeFolder && isEmpty(logPath)) return undefined;
      const movedTo = freeName(logPath);
      if (existsSync(logPath)) renameSync(logPath, movedTo);
      if (!madeFolder) {
        lock[Symbol.dispose]();
        renameSync(folder, trialFolderOf(movedTo));
        lock = lockFolder();
        madeFolder = true;
      }
      return movedTo;
    },
    openLog(ended, now, onFailure) {
      madeLog = !existsSync(logPath);
      return openLogWriter(logPath, ended, now, onFailure);
    },
    [Symbol.dispose]() {
      const abandoned = isEmpty(logPath);
      if (abandoned && madeLog) rmSync(logPath, { force: true });
      lock[Symbol.dispose]();
      if (madeFolder && (abandoned || !readManifest(folder)))
        rmSync(folder, { recursive: true, force: true });
    },
  };
}

function logPathOf(logName: string): string {
  if (!existsSync(logName)) return resolve(logName);
  if (statSync(logName).isFile()) return realpathSync(logName);
  throw usageError(
    "unwritable_log",
    `Cannot write the log ${logName}: it is not a file.`,
    "Pass --log FILE.",
  );
}

function isEmpty(logPath: string): boolean {
  return !existsSync(logPath) || statSync(logPath).size === 0;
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
