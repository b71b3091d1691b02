import { markdownTable } from "markdown-table";
import { maskKnown } from "../system/secrets/known.ts";
import { printable } from "../system/text/printable.ts";
import type { Section } from "./section.ts";
import type { Cell } from "./table.ts";

/**
 * GitHub looks for mentions, e-mail addresses, issue numbers and emoji in the rendered text, where no escape is left.
 * This matches the sign that opens each of them, and a space of no width after it breaks the match.
 * Only two emoji are named by a number, so a time or a line number is left alone.
 */
const SHORTHAND_SIGN = /@(?=\S)|(?:#|\bGH-)(?=\d)|:(?=(?:100|1234|(?!\d+:)(?:\\_|[a-z\d+-])+):)/gi;
const NO_WIDTH = "&#8203;";

const CODE_SPAN = /((?<!`)`[^`]+`(?!`))/;

/** The verdict comes first. Warnings are part of the page, since whoever reads the published figures never sees stderr. */
export function pageAsMarkdown(page: {
  verdict: readonly string[];
  sections: readonly Section[];
  warnings: readonly string[];
}): string {
  const items = page.warnings.map((text) => [text]);
  const sections = [...page.sections, ...(items.length > 0 ? [{ title: "Warnings", items }] : [])];
  return [...page.verdict.map(paragraph), sectionsAsMarkdown(sections)].join("\n\n");
}

/** Sections under second-level headings. All is plain text, except that a note may hold `code`. */
export function sectionsAsMarkdown(sections: readonly Section[]): string {
  const cell = (lines: Cell): string => literal([lines].flat().join("; "));
  const item = (line: string): string => asBlock(literal(line));
  const blocks = sections.flatMap(({ title, table, items = [], notes = [] }) => [
    `## ${literal(title)}`,
    table ? markdownTable([table.head, ...table.rows].map((row) => row.map(cell))) : "",
    items.map((lines) => `- ${lines.map(item).join("\n  - ")}`).join("\n"),
    ...notes.map(paragraph),
  ]);
  return blocks.filter(Boolean).join("\n\n");
}

function paragraph(text: string): string {
  const parts = text.split(CODE_SPAN).map((part, at) => (at % 2 === 1 ? printable(part) : literal(part)));
  return asBlock(parts.join(""));
}

/** At the start of a block, these would open code, a heading, a rule or a list. */
function asBlock(markdown: string): string {
  return markdown.trim().replace(/^[#+=-]|(?<=^\d+)[.)]/, "\\$&");
}

/**
 * Text for the inside of a line, in which nothing becomes markup, a link, a new cell, a mention or a picture.
 * Secrets are masked first, as an escaped one would no longer be recognised.
 */
export function literal(text: string): string {
  return printable(maskKnown(text))
    .replace(/[\\`*_[\]|~$]|:(?=\/\/)|(?<=www)\./gi, "\\$&")
    .replace(/[&<>]/g, (character) => Bun.escapeHTML(character))
    .replace(SHORTHAND_SIGN, `$&${NO_WIDTH}`);
}
