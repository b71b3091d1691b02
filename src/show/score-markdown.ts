import { markdownTable } from "markdown-table";
import { printable } from "../system/text/printable.ts";
import type { ScoreResult } from "./score-result.ts";
import { scoreSections } from "./score-sections.ts";
import type { Section } from "./section.ts";
import type { Cell } from "./table.ts";

/** Warnings are part of the page, since whoever reads the published figures never sees stderr. */
export function scoreAsMarkdown(result: ScoreResult): string {
  const warnings: Section[] =
    result.warnings.length > 0 ? [{ title: "Warnings", items: result.warnings.map((text) => [text]) }] : [];
  const cell = (lines: Cell): string => literal([lines].flat().join("; "));
  const blocks = [...scoreSections(result), ...warnings].flatMap(
    ({ title, table, items = [], notes = [] }) => [
      `## ${literal(title)}`,
      table ? markdownTable([table.head, ...table.rows].map((row) => row.map(cell))) : "",
      items.map((lines) => `- ${lines.map(listItem).join("\n  - ")}`).join("\n"),
      ...notes,
    ],
  );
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
