import { CsvError, type Options, parse } from "csv-parse/sync";
import { type PdeskError, usageError } from "../../../system/error.ts";
import { oneLine } from "../../../system/text/short-text.ts";
import { lineAt } from "../../../system/text/text-file.ts";
import type { LiveWarning } from "../show/messages.ts";
import { companyDomain } from "./companies.ts";
import type { WarehouseRow } from "./format.ts";
import { wordsOf } from "./words.ts";

export interface CompanyRecord {
  id: string;
  company: { name: string; domain: string | null; geography: string | null };
  url: string | null;
  title: string;
  date: string | null;
  /** One text: the signal, then the columns that pdesk does not know. */
  excerpts: string[];
}

/**
 * The user's own records of companies, read from a CSV file. They are searched beside the web, or in its
 * place.
 */
export interface Warehouse {
  records: CompanyRecord[];
  warnings: LiveWarning[];
}

export function readWarehouse(text: string, file: string): Warehouse {
  const refuse = (line: number, problem: string, remedy: string): PdeskError =>
    usageError("bad_warehouse", `${file}, line ${line}: ${problem}.`, remedy);
  const rows = readTable(text, refuse);
  const named = rows.filter(({ known }) => known.name);
  const order = dateOrderOf(named.map(({ known }) => known.date ?? ""));
  const lines = new Map<string, number>();

  const recordOf = ({ line, known, others }: TableRow, index: number): CompanyRecord => {
    const { name = "", id = `row_${index + 1}`, domain, geography = null, signal, date, url } = known;
    if (lines.has(id))
      throw refuse(line, `the id "${id}" is also that of line ${lines.get(id)}`, "Give each row its own id.");
    lines.set(id, line);
    const read = date === undefined ? { day: null } : readDate(date, order);
    if ("problem" in read) throw refuse(line, `"${date}" ${read.problem}`, "Write dates as YYYY-MM-DD.");
    return {
      id,
      company: { name, domain: companyDomain(domain), geography },
      url: url && /^https?:\/\//i.test(url) ? url : null,
      title: name,
      date: read.day,
      excerpts: [[signal ?? [], others].flat().join("; ")].filter(Boolean),
    };
  };
  const nameless = rows.filter(({ known }) => !known.name);
  const [first] = nameless;
  return {
    records: named.map(recordOf),
    warnings: first ? [{ code: "nameless_rows", file, rows: nameless.length, firstLine: first.line }] : [],
  };
}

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

interface TableRow {
  line: number;
  known: Partial<Record<Column, string>>;
  /** Each further cell, as `heading: value`. */
  others: string[];
}

const plain = (heading: string): string => wordsOf(heading).join("").replace("organisation", "organization");

/** The rows below the header, with their cells sorted into the columns that pdesk knows and the others. */
function readTable(text: string, refuse: Refuse): TableRow[] {
  const unreadable = text.search(/[\ufffd\0]/);
  if (unreadable !== -1)
    throw refuse(lineAt(text, unreadable), "the file is not UTF-8 text", 'Save it as "CSV UTF-8".');
  const header = findHeader(text, refuse);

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

interface Header {
  line: number;
  cells: string[];
  delimiter: string;
  columns: Map<Column, number[]>;
}

/** The header is the early row that has the most known headings, with whichever separator. */
function findHeader(text: string, refuse: Refuse): Header {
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
  if (header) return header;
  throw refuse(
    1,
    "no row heads a column of companies",
    `Name that column one of: ${HEADINGS.name.join(", ")}.`,
  );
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

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const TIME = /[T ,]+\d{1,2}:\d\d.*$/;
const YEAR_FIRST = /^(\d{4})(?:[-/.](\d{1,2})[-/.](\d{1,2})|(\d\d)(\d\d))$/;
const YEAR_LAST = /^(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)$/;
export const DAY_MS = 86_400_000;
/** Day 25569 of a spreadsheet's calendar is 1970-01-01. */
const SERIAL_AT_EPOCH = 25_569;

type DateOrder = "day first" | "month first";

/** How a column writes dates such as 03/04/2026, where one of its cells can be read only one way. */
function dateOrderOf(cells: readonly string[]): DateOrder | undefined {
  for (const cell of cells) {
    const [, first, mark, second] = YEAR_LAST.exec(cell.replace(TIME, "")) ?? [];
    if (Number(second) > 12) return "month first";
    if (Number(first) > 12 || mark === ".") return "day first";
  }
  return undefined;
}

/** A cell as YYYY-MM-DD, or what keeps it from being read. */
function readDate(cell: string, order: DateOrder | undefined): { day: string } | { problem: string } {
  const text = cell.replace(TIME, "");
  const [, first, , second, year] = YEAR_LAST.exec(text) ?? [];
  if (year && !order && Number(first) !== Number(second))
    return { problem: "could have the day or the month first" };
  const parts = year
    ? order === "day first"
      ? [year, second, first]
      : [year, first, second]
    : partsOf(text);
  const [y = Number.NaN, m = 0, d = 0] = parts.map(Number);
  const date = new Date(Date.UTC(y < 100 ? y + (y < 70 ? 2000 : 1900) : y, m - 1, d));
  const exists = date.getUTCMonth() === m - 1 && date.getUTCDate() === d;
  return exists ? { day: date.toISOString().slice(0, 10) } : { problem: "is not a date" };
}

function partsOf(text: string): (string | number | undefined)[] {
  const numeric = YEAR_FIRST.exec(text);
  if (numeric) return numeric.slice(1).filter(Boolean);
  if (/^\d{5}([.,]\d+)?$/.test(text))
    return new Date((Number.parseInt(text, 10) - SERIAL_AT_EPOCH) * DAY_MS)
      .toISOString()
      .slice(0, 10)
      .split("-");
  const month = MONTHS.findIndex((name) => new RegExp(`(?<![a-z])${name}`, "i").test(text)) + 1;
  const [a, b, ...more] = text.match(/\d+/g) ?? [];
  if (month === 0 || more.length > 0) return [];
  return a?.length === 4 ? [a, month, b] : [b, month, a];
}
