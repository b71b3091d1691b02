import { fencesIn } from "../markdown-code.ts";
import { dedent, indent } from "./indentation.ts";

/** MkDocs admonitions and tabs, whose content is indented. Plain Markdown would show it as code. */
const INDENTED_BLOCK = /^([ \t]*)(?:!!!|\?\?\?\+?|===\+?) +([^\n]+)((?:\n+\1(?: {4}|\t)[^\n]*)+)/gm;
const FENCED_OPENING = /^([ \t]*)(?::{3,} ?|\/{3,} )([a-z][a-z-]*)(?:[ \t|[]+([^\n\]]*)\]?)?[ \t]*$/gm;
const FENCED_CLOSING = /^[ \t]*(?::{3,}|\/{3,})[ \t]*$/gm;
/** Text that the site's generator pulls in from somewhere else. */
const INCLUDE =
  /--8<--[^\n]*|\{%-? *include.{0,300}?%\}|<%[=\s].{0,300}?%>|\{!.{0,300}?!\}|\{\* .{0,300}? \*\}|^::: +\w+\.[\w.]+$|^<<< [^\n]+|\{\{#include[^\n]*?\}\}|^\[\w+\]\((?!https?:|pathname:)[a-z]+:\/\/\S+\)$/gm;
const INCLUDE_IN_CODE =
  /--8<-- +["'][^\n]*|\{![^\n!]{1,200}!\}|\{\{#include[^\n]{1,200}?\}\}|```[^\n`]{0,200} file=[^\n]+(?=\n\s*```)/g;
/** Docusaurus runs the components in such a block. */
const LIVE_FENCE = "```mdx-code-block";
const CHILDLESS_COMPONENT = /<([A-Z]\w*)\b[^<>]*\/>/g;
/** One of these is in every directive. Most pages have none, and are spared the patterns. */
const ANY_DIRECTIVE = /!!!|\?\?\?|===|:::|\/\/\/|--8<--|<<<|<%|\{[%{!*#]|\{ #|\]\((?!http)[a-z]+:/;
const HEADING_ID = /^(#{1,6} .*?) \\?\{ ?#([\w.:-]+) ?\\?\}[ \t]*$/gm;
const DEEPEST = 8;

/** Turns the Markdown extensions of site generators into plain Markdown, in text whose code is masked. */
export function flattenDirectives(text: string, unresolved: (directive: string) => void): string {
  if (!ANY_DIRECTIVE.test(text)) return text;
  for (const [include] of text.matchAll(INCLUDE)) unresolved(include.slice(0, 80));
  return flattenIndented(text, 0)
    .replace(
      FENCED_OPENING,
      (_line, prefix: string, kind: string, title?: string) => `${prefix}${label(kind, title)}\n`,
    )
    .replace(FENCED_CLOSING, "")
    .replace(HEADING_ID, '<a id="$2"></a>\n\n$1');
}

/** Blocks of code that the generator fills from another file. */
export function includesInCode(source: string, masked: string): string[] {
  if (!["--8<--", "{!", "{{#", " file=", LIVE_FENCE].some((sign) => source.includes(sign))) return [];
  const live = Array.from(fencesIn(source), ({ start, end }) => source.slice(start, end))
    .filter((block) => block.startsWith(LIVE_FENCE))
    .flatMap((block) => Array.from(block.matchAll(CHILDLESS_COMPONENT), ([, name = ""]) => name));
  return [...(source.match(INCLUDE_IN_CODE) ?? []).filter((include) => !masked.includes(include)), ...live];
}

function flattenIndented(text: string, depth: number): string {
  return text.replace(INDENTED_BLOCK, (block, prefix: string, head: string, body: string) => {
    if (depth >= DEEPEST) return block;
    const [, kind = "", title] = /^([\w-]*)[^"]*(?:"(.*)")?/.exec(head) ?? [];
    return indent(`${label(kind, title)}\n\n${flattenIndented(dedent(body), depth + 1)}`, prefix);
  });
}

function label(kind: string, title: string | undefined): string {
  // It shows nothing but the titles of its blocks.
  if (kind === "code-group") return "";
  const words = [kind.charAt(0).toUpperCase() + kind.slice(1), title?.trim()].filter(Boolean);
  return words.length > 0 ? `**${words.join(": ")}**` : "";
}
