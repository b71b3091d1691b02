import { markdownTable } from "markdown-table";
import type { ScoreResult } from "../formats/score.ts";
import { printable } from "./printable.ts";
import { scoreSections } from "./score-sections.ts";

/** Warnings are part of the page, since whoever reads the published figures never sees stderr. */
export function scoreAsMarkdown({ rows, warnings }: ScoreResult): string {
  const blocks = scoreSections(rows).flatMap(({ title, head, rows, notes }) => [
    `## ${title}`,
    rows.length > 0 ? markdownTable([head, ...rows].map((row) => row.map(literal))) : "",
    notes.join("\n"),
  ]);
  if (warnings.length > 0)
    blocks.push("## Warnings", warnings.map((text) => `- ${literal(text)}`).join("\n"));
  return blocks.filter(Boolean).join("\n\n");
}

/** Escapes what would become markup, a link or a new cell. */
function literal(text: string): string {
  return printable(text)
    .replace(/[\\`*_[\]|~$@]|:(?=\/\/)|(?<=www)\./gi, "\\$&")
    .replace(/[&<>]/g, (character) => Bun.escapeHTML(character));
}
