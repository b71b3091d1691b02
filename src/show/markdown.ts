import { markdownTable } from "markdown-table";
import { printable } from "../system/text/printable.ts";
import type { Section } from "./section.ts";
import type { Cell } from "./table.ts";

/** Sections under second-level headings. Notes are taken as Markdown, and all else as plain text. */
export function sectionsAsMarkdown(sections: readonly Section[]): string {
  const cell = (lines: Cell): string => literal([lines].flat().join("; "));
  const blocks = sections.flatMap(({ title, table, items = [], notes = [] }) => [
    `## ${literal(title)}`,
    table ? markdownTable([table.head, ...table.rows].map((row) => row.map(cell))) : "",
    items.map((lines) => `- ${lines.map(listItem).join("\n  - ")}`).join("\n"),
    ...notes,
  ]);
  return blocks.filter(Boolean).join("\n\n");
}

/** At the start of an item, these would open a heading, a rule or another list. */
function listItem(text: string): string {
  return literal(text.trim()).replace(/^[#+=-]|(?<=^\d+)[.)]/, "\\$&");
}

/** Escapes what would become markup, a link or a new cell. */
function literal(text: string): string {
  return printable(text)
    .replace(/[\\`*_[\]|~$@]|:(?=\/\/)|(?<=www)\./gi, "\\$&")
    .replace(/[&<>]/g, (character) => Bun.escapeHTML(character));
}
