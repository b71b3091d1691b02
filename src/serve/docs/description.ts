import { oneLine } from "../../system/text/short-text.ts";

export const LONGEST_DESCRIPTION = 200;

/** A page's description, cut at a word if it is long. */
export function asDescription(text: string): string {
  if (text.length <= LONGEST_DESCRIPTION) return text;
  return `${text
    .slice(0, LONGEST_DESCRIPTION)
    .replace(/\s\S*$/, "")
    .toWellFormed()}…`;
}

/** Inline Markdown as the words alone. */
export function plainText(markdown: string): string {
  const words = markdown
    .replace(/!?\[([^\][]*)\]\([^)]*\)/g, "$1")
    .replace(/<\/?[A-Za-z][^<>]*>|\\?\{ ?#[^{}]*\}|[*`]| #+$/g, "");
  return oneLine(words);
}
