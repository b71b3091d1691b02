import { printable } from "../system/text/printable.ts";
import type { Section } from "./section.ts";
import { terminalTable } from "./table.ts";

/** A section's title, with its table, items and notes indented below it. */
export function sectionForTerminal({ title, table, items = [], notes = [] }: Section): string {
  const body = [
    ...(table ? [terminalTable(table.head, table.rows)] : []),
    ...items.map((lines) => lines.map(printable).join("\n     ")),
    ...notes.map(printable),
  ];
  return `${printable(title)}\n${body.join("\n").replace(/^/gm, "  ")}`;
}
