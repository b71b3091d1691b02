import { Database } from "bun:sqlite";
import { reasonOf, usageError } from "../system/error.ts";

/**
 * Opens a trial's SQLite state and brings it up to date. `migrations[n]` takes version n to n + 1,
 * so a released one is never edited: add another.
 */
export function openDatabase(path: string, migrations: readonly string[]): Database {
  const db = new Database(path, { strict: true });
  let version: number;
  try {
    version = db.query<{ user_version: number }, []>("PRAGMA user_version").get()?.user_version ?? 0;
  } catch (error) {
    db.close();
    const remedy = "Restore it, or pass --fresh to start a new trial.";
    throw usageError("bad_state", `Cannot open ${path}: ${reasonOf(error)}.`, remedy);
  }
  if (version > migrations.length) {
    db.close();
    throw usageError("newer_trial", `${path} was written by a newer pdesk.`, "Update pdesk.");
  }
  // An empty database has nothing to lose, and waiting for the disk here can take longer than the whole start.
  if (version === 0) db.run("PRAGMA synchronous = OFF");
  db.run("PRAGMA journal_mode = WAL; PRAGMA busy_timeout = 5000");
  if (version < migrations.length) {
    db.transaction(() => {
      for (const migration of migrations.slice(version)) db.run(migration);
      db.run(`PRAGMA user_version = ${migrations.length}`);
    })();
  }
  // A commit in the write-ahead log survives the death of the process without waiting for the disk.
  db.run("PRAGMA synchronous = NORMAL");
  return db;
}
