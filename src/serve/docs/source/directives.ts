import { dedent, indent } from "./indentation.ts";

/** MkDocs admonitions and tabs, whose content is indented. Plain Markdown would show it as code. */
const INDENTED_BLOCK = /^([ \t]*)(?:!!!|\?\?\?\+?|===\+?) +([^\n]+)((?:\n+\1(?: {4}|\t)[^\n]*)+)/gm;
const FENCED_OPENING = /^([ \t]*)(?::{3,} ?|\/{3,} )([a-z][a-z-]*)(?:[ \t|[]+([^\n\]]*)\]?)?[ \t]*$/gm;
const FENCED_CLOSING = /^[ \t]*(?::{3,}|\/{3,})[ \t]*$/gm;
/** One of these is in every directive. Most pages have none, and are spared the patterns. */
const ANY_DIRECTIVE = /!!!|\?\?\?|===|:::|\/\/\/|\{ ?#/;
const HEADING_ID = /^(#{1,6} .*?) \\?\{ ?#([\w.:-]+) ?\\?\}[ \t]*$/gm;
const DEEPEST = 8;

/** Turns the Markdown extensions of site generators into plain Markdown, in text whose code is masked. */
export function flattenDirectives(text: string): string {
  if (!ANY_DIRECTIVE.test(text)) return text;
  return flattenIndented(text, 0)
    .replace(
      FENCED_OPENING,
      (_line, prefix: string, kind: string, title?: string) => `${prefix}${label(kind, title)}\n`,
    )
    .replace(FENCED_CLOSING, "")
    .replace(HEADING_ID, '<a id="$2"></a>\n\n$1');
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
