import { CsvError, type Options, parse } from "csv-parse/sync";
import type { PdeskError } from "../../../system/error.ts";
import { oneLine } from "../../../system/text/short-text.ts";
import type { WarehouseRow } from "./format.ts";
import { wordsOf } from "./words.ts";

type Column = keyof typeof WarehouseRow.entries;
type Refuse = (line: number, problem: string, remedy: string) => PdeskError;

/** The headings of each column. Of two that are both there, the earlier is taken, unless they are joined. */
export const HEADINGS: Record<Column, string[]> = {
  name: ["company", "company name", "account", "account name", "organization", "name"],
  id: ["id", "account id", "record id"],
  domain: ["domain", "website", "web site"],
  geography: ["geography", "location", "city", "state", "province", "region", "country"],
  signal: ["signal", "notes", "note", "description"],
  date: ["date", "signal date", "last updated", "updated"],
  url: ["url", "source url", "link"],
};
const JOINED: Partial<Record<Column, string>> = { geography: ", ", signal: "; " };
const SEPARATORS = [",", ";", "\t", "|"];
const HEADER_WITHIN = 20;
const BLANK = /^(-*|[–—]|#?n\/a|null|none)$/i;

export interface Row {
  line: number;
  known: Partial<Record<Column, string>>;
  /** Each further cell, as `heading: value`. */
  others: string[];
}

const plain = (heading: string): string => wordsOf(heading).join("").replace("organisation", "organization");

/** The rows below the header, which is the row that has the most known headings, with whichever separator. */
export function readTable(text: string, refuse: Refuse): Row[] {
  const unreadable = text.search(/[\ufffd\0]/);
  if (unreadable !== -1) {
    const line = text.slice(0, unreadable).split("\n").length;
    throw refuse(line, "the file is not UTF-8 text", 'Save it as "CSV UTF-8".');
  }
  const [header] = SEPARATORS.flatMap((delimiter) =>
    rowsOf(text, { delimiter, to: HEADER_WITHIN, skip_records_with_error: true }, refuse).map((row) => ({
      ...row,
      delimiter,
      columns: columnsOf(row.cells),
    })),
  )
    .filter(({ columns }) => columns.has("name"))
    .toSorted(
      (a, b) => b.columns.size - a.columns.size || b.cells.length - a.cells.length || a.line - b.line,
    );
  if (!header)
    throw refuse(
      1,
      "no row heads a column of companies",
      `Name that column one of: ${HEADINGS.name.join(", ")}.`,
    );

  const taken = new Set([...header.columns.values()].flat());
  return rowsOf(text, { delimiter: header.delimiter }, refuse)
    .filter(({ line, cells }) => line > header.line && cells.join() !== header.cells.join())
    .map(({ line, cells: written }) => {
      if (written.slice(header.cells.length).some(Boolean))
        throw refuse(
          line,
          "the row has more cells than the header",
          "Put quotes around a cell that holds the separator.",
        );
      const cells = written.map((cell) => (BLANK.test(cell) ? "" : cell));
      const known = [...header.columns].flatMap(([column, places]) => {
        const value = places.flatMap((at) => cells[at] || []).join(JOINED[column]);
        return value ? [[column, value]] : [];
      });
      const others = cells.flatMap((cell, at) =>
        cell && !taken.has(at) ? [header.cells[at], cell].filter(Boolean).join(": ") : [],
      );
      return { line, known: Object.fromEntries(known), others };
    });
}

function columnsOf(cells: readonly string[]): Map<Column, number[]> {
  const headings = cells.map(plain);
  return new Map(
    (Object.keys(HEADINGS) as Column[]).flatMap((column) => {
      const places = HEADINGS[column]
        .map((heading) => headings.indexOf(plain(heading)))
        .filter((at) => at !== -1);
      return places.length > 0 ? [[column, JOINED[column] ? places : places.slice(0, 1)]] : [];
    }),
  );
}

function rowsOf(text: string, options: Options, refuse: Refuse): { line: number; cells: string[] }[] {
  const rows: { line: number; cells: string[] }[] = [];
  try {
    parse(text, {
      ...options,
      relax_column_count: true,
      relax_quotes: true,
      ltrim: true,
      skip_records_with_empty_values: true,
      on_record(cells: string[], { lines }) {
        rows.push({ line: lines, cells: cells.map(oneLine) });
        return cells;
      },
    });
    return rows;
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw refuse(
      (rows.at(-1)?.line ?? 0) + 1,
      "a quote is opened and not closed",
      "Close it, or save the sheet again.",
    );
  }
}
