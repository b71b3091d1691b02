import { Database } from "bun:sqlite";
import { renameSync, rmSync } from "node:fs";
import { PdeskError, reasonOf, usageError } from "../../../system/error.ts";

const FORMAT = 1;

/**
 * `missing` is a link that the site itself answered with 404, which is the fault of the docs.
 * `unresolved` is one that pdesk could not copy, which is not.
 */
export type EntryKind = "page" | "file" | "redirect" | "missing" | "unresolved";

export interface SnapshotEntry {
  path: string;
  kind: EntryKind;
  type?: string;
  /** A page's URL or file; for a link that leads nowhere, the first page that has it. */
  source?: string;
  /** A redirect's target, or why a link is unresolved. */
  detail?: string;
  /** For an unresolved link of a built folder: the folder has no such file. */
  absent?: true;
  title?: string;
  description?: string;
  /** How many links and images on the site point here. */
  links?: number;
}

export interface SnapshotContent {
  body?: Uint8Array;
  markdown?: string;
}

export interface SnapshotInfo {
  /** `docs.site` as the scenario gave it. */
  site: string;
  takenAt: string;
  /** The site's address, where it is known. */
  url: string | null;
  root: string;
  home: string;
  digest: string;
}

export interface Snapshot {
  info: SnapshotInfo;
  entries: SnapshotEntry[];
  body(path: string): Uint8Array;
  markdown(path: string): string;
  /** Whether that is the site's own Markdown, and not made from the HTML. */
  hasTwin(path: string): boolean;
}

export interface SnapshotWriter extends Disposable {
  put(entry: SnapshotEntry, content?: SnapshotContent): void;
  setMarkdown(path: string, markdown: string): void;
  setLinks(path: string, links: number): void;
  /** Until this is called, an earlier snapshot stays as it was. */
  finish(info: Omit<SnapshotInfo, "digest">): void;
}

/** One SQLite file, as URL paths are not safe file names and can differ by letter case alone. */
export function createSnapshot(path: string): SnapshotWriter {
  const draft = `${path}.${process.pid}.new`;
  const db = new Database(draft, { strict: true });
  db.run(`PRAGMA journal_mode = OFF; PRAGMA user_version = ${FORMAT};
    CREATE TABLE info (json TEXT NOT NULL);
    CREATE TABLE entries (path TEXT PRIMARY KEY, entry TEXT NOT NULL, hash TEXT NOT NULL);
    CREATE TABLE contents (path TEXT PRIMARY KEY, markdown TEXT, body BLOB);
    BEGIN`);
  return {
    put(entry, { body, markdown } = {}) {
      const hash = Bun.SHA256.hash(body ?? entry.detail ?? "", "hex");
      db.query("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)").run(
        entry.path,
        JSON.stringify(entry),
        hash,
      );
      if (body)
        db.query("INSERT OR REPLACE INTO contents VALUES (?, ?, ?)").run(entry.path, markdown ?? null, body);
    },
    setMarkdown(at, markdown) {
      db.query("UPDATE contents SET markdown = ? WHERE path = ?").run(markdown, at);
      const hash = Bun.SHA256.hash(markdown, "hex");
      db.query("UPDATE entries SET hash = hash || ? WHERE path = ?").run(hash, at);
    },
    setLinks: (at, links) =>
      db.query("UPDATE entries SET entry = json_set(entry, '$.links', ?) WHERE path = ?").run(links, at),
    finish(info) {
      const digest = Bun.SHA256.hash(
        db.query("SELECT path, hash FROM entries ORDER BY path").values().join("\n"),
        "hex",
      );
      db.query("INSERT INTO info VALUES (?)").run(JSON.stringify({ ...info, digest }));
      db.run("COMMIT");
      db.close();
      renameSync(draft, path);
    },
    [Symbol.dispose]() {
      db.close();
      rmSync(draft, { force: true });
    },
  };
}

export function openSnapshot(path: string): Snapshot {
  try {
    const db = new Database(path, { readonly: true });
    if (Number(db.query("PRAGMA user_version").values()[0]?.[0]) > FORMAT) {
      throw usageError("newer_snapshot", `${path} was written by a newer pdesk.`, "Update pdesk.");
    }
    const body = db.query<{ body: Uint8Array }, [string]>("SELECT body FROM contents WHERE path = ?");
    const markdown = db.query<{ markdown: string | null }, [string]>(
      "SELECT markdown FROM contents WHERE path = ?",
    );
    const entries = db.query<{ entry: string }, []>("SELECT entry FROM entries ORDER BY path").all();
    return {
      info: JSON.parse(db.query<{ json: string }, []>("SELECT json FROM info").get()?.json ?? ""),
      entries: entries.map(({ entry }) => JSON.parse(entry)),
      body: (at) => body.get(at)?.body ?? new Uint8Array(),
      markdown: (at) => markdown.get(at)?.markdown ?? "",
      // `setMarkdown` adds a second hash to the first.
      hasTwin: (at) =>
        db.query("SELECT 1 FROM entries WHERE path = ? AND length(hash) > 64").get(at) !== null,
    };
  } catch (error) {
    if (error instanceof PdeskError) throw error;
    const remedy = "Take it again with `pdesk init DIR --refresh`.";
    throw usageError("bad_snapshot", `Cannot read the snapshot ${path}: ${reasonOf(error)}.`, remedy);
  }
}
