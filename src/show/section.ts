import type { Cell } from "./table.ts";

/** One part of the score, before it is drawn for a terminal or as Markdown. */
export interface Section {
  title: string;
  table?: { head: string[]; rows: Cell[][] };
  /** For what is too long for a cell. Each is a line, then the lines below it. */
  items?: string[][];
  notes?: string[];
}
