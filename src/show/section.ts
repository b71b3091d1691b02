import { count } from "../system/text/plural.ts";
import type { Cell } from "./table.ts";

const MOST_ROWS = 60;
const MOST_ITEMS = 50;

/** One part of a result, before it is drawn for a terminal or as Markdown. */
export interface Section {
  title: string;
  table?: { head: string[]; rows: Cell[][] };
  /** For what is too long for a cell. Each is a line, then the lines below it. */
  items?: string[][];
  notes?: string[];
}

/** A table of at most a screenful. With no rows there is no section. */
export function tableSection(title: string, head: string[], rows: Cell[][], notes: string[] = []): Section[] {
  const hidden = rows.length - MOST_ROWS;
  const more = hidden > 0 ? [`${count(hidden, "more row")}: see --json.`] : [];
  return rows.length > 0
    ? [{ title, table: { head, rows: rows.slice(0, MOST_ROWS) }, notes: [...more, ...notes] }]
    : [];
}

/** A list of at most a screenful. With no items there is no section. */
export function listSection(title: string, items: string[][]): Section[] {
  const hidden = items.length - MOST_ITEMS;
  const notes = hidden > 0 ? [`${count(hidden, "more", "more")}: see --json.`] : [];
  return items.length > 0 ? [{ title, items: items.slice(0, MOST_ITEMS), notes }] : [];
}
