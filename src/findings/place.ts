import type { Fact } from "../record/formats/coverage.ts";
import type { DocsText } from "../record/formats/docs-text.ts";
import type { DocsPlace, Finding } from "../record/formats/finding.ts";
import { shortened } from "../system/text/short-text.ts";

const LONGEST_QUOTE = 300;

const split = new WeakMap<DocsText, string[]>();

/** Line 1 is at index 0. */
export function linesOf(text: DocsText): readonly string[] {
  return split.getOrInsertComputed(text, () => text.text.split("\n"));
}

/** The place of a line of a text, counted from 1. Of a long line, the quote is the part that holds `wrong`. */
export function placeAt(text: DocsText, line: number, wrong?: string | null): DocsPlace {
  const lines = linesOf(text);
  const whole = lines[line - 1]?.trim() ?? "";
  const at = whole.length > LONGEST_QUOTE && wrong ? whole.indexOf(wrong) : -1;
  return {
    ...pagePlace(text),
    id: made.getOrInsertComputed(text, lineIds)(line),
    line: text.source === null ? null : line,
    quote: shortened(whole.slice(Math.max(0, at - LONGEST_QUOTE / 2)), LONGEST_QUOTE),
  };
}

const made = new WeakMap<DocsText, (line: number) => string>();

/** The id of a line rests on what it says, and on how many lines before it say the same. */
function lineIds(text: DocsText): (line: number) => string {
  const lines = linesOf(text).map((line) => line.trim());
  const seen = new Map<string, number>();
  const repeats = lines.map((line) => (seen.set(line, (seen.get(line) ?? 0) + 1).get(line) ?? 1) - 1);
  const ids = new Map<number, string>();
  return (line) =>
    ids.getOrInsertComputed(line, () => idOf(text, `${lines[line - 1] ?? ""}\0${repeats[line - 1] ?? 0}`));
}

/** The place of what concerns a whole page. `about` tells two such findings on one page apart. */
export function pagePlace(text: Pick<DocsText, "source" | "pages">, about = ""): DocsPlace {
  const [page = null, ...alsoOn] = text.pages;
  return { id: idOf(text, about), page, alsoOn, source: text.source, line: null, quote: null };
}

/** The same, by what a scenario's coverage records of a page. For a site, its `source` is a URL or a built file. */
export function servedPlace(path: string, source: string | null, about: string): DocsPlace {
  const isWritten = source !== null && /^(?!https?:).*\.(mdx?|markdown)$/i.test(source);
  return pagePlace({ source: isWritten ? source : null, pages: [path] }, about);
}

/** A fact that a page lacks stands on the line that says something like it, if one does. */
export function lackingFact(
  { path, source }: { path: string; source: string | null },
  shown: readonly DocsText[],
  { text: fact, instead: similar }: Pick<Fact, "text" | "instead">,
): Omit<Finding, "status" | "evidence"> {
  const [misstated] = shown.flatMap((text) => {
    const at = similar ? linesOf(text).findIndex((line) => line.includes(similar)) : -1;
    return at === -1 ? [] : placeAt(text, at + 1, similar);
  });
  const place = misstated ?? servedPlace(path, source, fact);
  return { ...place, kind: similar ? "wrong" : "missing", wrong: similar ?? null, instead: fact };
}

function idOf({ source, pages }: Pick<DocsText, "source" | "pages">, within: string): string {
  return Bun.SHA256.hash(`${source ?? pages[0]}\0${within}`, "hex").slice(0, 12);
}
