import { once } from "../../system/once.ts";
import type { Page } from "./corpus.ts";
import { textOfHtml } from "./html-reading.ts";
import { safeHtml } from "./source/safe-html.ts";

/** The words that a reader of each form of a page sees. */
export type Wording = Record<"html" | "markdown", () => string>;

export function wordingOf(page: Page): Wording {
  return {
    html: once(() => words(textOfHtml(page.html()))),
    markdown: once(() => words(textOfHtml(safeHtml(page.markdown())))),
  };
}

/** Letter case, spacing, quotes and emphasis do not matter. */
export function holds(wording: string, fact: string): boolean {
  const wanted = words(fact);
  return wanted !== "" && wording.includes(wanted);
}

/** A fact must be there for a reader of either form. */
export function carries(page: Page, fact: string): boolean {
  return Object.values(wordingOf(page)).every((wording) => holds(wording(), fact));
}

function words(text: string): string {
  return text
    .normalize("NFC")
    .toLowerCase()
    .replace(/[`*\u200B]/g, "")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/\s+/g, " ")
    .trim();
}
