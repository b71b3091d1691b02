import { Database } from "bun:sqlite";
import { join } from "node:path";
import { codeOf, environmentError, writeError } from "../system/error.ts";

/** An open SQLite transaction is a file lock that works on every OS and ends with its process, however that dies. */
export function lockTrial(folder: string, logName: string, remedy: string, name = "lock"): Disposable {
  let lock: Database | undefined;
  try {
    lock = new Database(join(folder, name));
    lock.run("PRAGMA journal_mode = MEMORY");
    lock.run("BEGIN EXCLUSIVE");
    return lock;
  } catch (error) {
    lock?.close();
    if (codeOf(error) === "SQLITE_CANTOPEN") throw writeError(join(folder, name), error);
    if (codeOf(error) !== "SQLITE_BUSY") throw error;
    throw environmentError("trial_in_use", `Another pdesk is already serving or judging ${logName}.`, remedy);
  }
}
