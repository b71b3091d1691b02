import { Database } from "bun:sqlite";
import type { CompanyRecord, Warehouse } from "./warehouse.ts";
import { isSpecific, wordsOf } from "./words.ts";

const MOST_RECORDS = 20;

interface RecordQuery {
  /** A record has at least one of these words. */
  words: string;
  /** These only raise its rank, as a record may name a town where the brief names the region. */
  boost?: string;
  /** A record with an earlier date is left out. */
  since?: string;
}

export type RecordSearch = (query: RecordQuery) => CompanyRecord[];

export function recordSearch({ records }: Warehouse): RecordSearch {
  const db = new Database(":memory:");
  db.run("CREATE VIRTUAL TABLE records USING fts5(text, day UNINDEXED, tokenize = 'porter unicode61')");
  const insert = db.query("INSERT INTO records (rowid, text, day) VALUES (?, ?, ?)");
  db.transaction(() => {
    for (const [index, { company, excerpts, date }] of records.entries())
      insert.run(index, [...Object.values(company), ...excerpts].join(" "), date);
  })();
  const select = db.query<{ rowid: number }, [string, string]>(
    `SELECT rowid FROM records WHERE records MATCH ? AND (day IS NULL OR day >= ?) ORDER BY rank LIMIT ${MOST_RECORDS}`,
  );
  const anyOf = (text: string): string =>
    wordsOf(text)
      .filter(isSpecific)
      .map((word) => `"${word}"`)
      .join(" OR ");
  return ({ words, boost = "", since = "" }) =>
    anyOf(words) === ""
      ? []
      : select
          .all(`(${anyOf(words)}) AND (${anyOf(`${words} ${boost}`)})`, since)
          .flatMap(({ rowid }) => records[rowid] ?? []);
}
