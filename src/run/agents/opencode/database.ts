import type { Database } from "bun:sqlite";
import { appendFileSync, copyFileSync, lstatSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { asObject, type JsonObject, parseJson } from "../../../system/json.ts";
import { scratchFolder } from "../../../system/process/scratch-folder.ts";

const MOST_LOG_BYTES = 2 ** 30;

/**
 * Writes each session of opencode's database into a folder, as `opencode export` would. What it prints leaves its
 * subagents out. A database of another layout gives no files, and the printed parts then stand alone.
 */
export async function exportSessions(file: string, into: string): Promise<void> {
  const { Database, SQLiteError } = await import("bun:sqlite");
  // The agent could write to its folder, so SQLite is shown plain copies and none of its links.
  await using scratch = scratchFolder();
  const copy = join(scratch.path, "sessions.db");
  copyFileSync(file, copy);
  const log = lstatSync(`${file}-wal`, { throwIfNoEntry: false });
  if (log?.isFile() && log.size <= MOST_LOG_BYTES) copyFileSync(`${file}-wal`, `${copy}-wal`);
  try {
    using database = new Database(copy);
    if (hasPlainTables(database)) writeSessions(database, into);
  } catch (error) {
    if (!(error instanceof SQLiteError)) throw error;
  }
}

/** A view in a table's place could run for ever. */
function hasPlainTables(database: Database): boolean {
  const tables =
    "select name from pragma_table_list where type = 'table' and name in ('session', 'message', 'part')";
  return database.query(tables).all().length === 3;
}

function writeSessions(database: Database, into: string): void {
  const rows = (sql: string): ((...values: string[]) => JsonObject[]) => {
    const query = database.query<JsonObject, string[]>(sql);
    return (...values) => query.all(...values);
  };
  const sessions = rows("select id, parent_id, version from session order by time_created");
  const messagesOf = rows("select id, data from message where session_id = ? order by time_created, id");
  const partsOf = rows("select id, data from part where message_id = ? order by id");
  const whole = ({ id, data }: JsonObject): JsonObject => ({ ...asObject(parseJson(String(data))), id });

  mkdirSync(into, { recursive: true });
  for (const [index, { id, parent_id, version }] of sessions().entries()) {
    const file = join(into, `session-${index + 1}.json`);
    const info = { id, parentID: parent_id ?? undefined, version };
    appendFileSync(file, `{"info":${JSON.stringify(info)},"messages":[`);
    for (const [position, row] of messagesOf(String(id)).entries()) {
      const message = { info: { ...whole(row), sessionID: id }, parts: partsOf(String(row.id)).map(whole) };
      appendFileSync(file, `${position === 0 ? "" : ","}\n${JSON.stringify(message)}`);
    }
    appendFileSync(file, "\n]}\n");
  }
}
