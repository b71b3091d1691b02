import type { Gap } from "../../record/formats/trace.ts";
import { shortened } from "../../system/text/short-text.ts";
import type { Page } from "./corpus.ts";

const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu;
const LONGEST_QUOTE = 80;

/** What a page is made from. */
export interface Written {
  /** The file or URL. */
  source: string;
  /** Only what a reader should see. Markup is blanked out and line ends are kept, so that lines count as in the file. */
  text: string;
}

interface Occurrence {
  from: Written;
  line: number;
  word: string;
  /** How many of its two neighbours stand beside the same word in what is served. */
  kept: number;
}

/** Whether pdesk knows that its copy of a page lacks something. Such a page cannot show that the docs lack anything. */
export function isPartial(page: Page): boolean {
  return (page.losses?.().length ?? 0) > 0;
}

/** What pdesk's copies of these pages lack. What is lost from a snippet is listed once. */
export function lossesOf(pages: readonly Page[]): Gap[] {
  const all = pages.flatMap((page) => page.losses?.() ?? []);
  return [...new Map(all.map((gap) => [`${gap.source}\0${gap.line}\0${gap.target}`, gap])).values()];
}

/**
 * The words that are written more often than they are served, as one gap for each run of lines. Order, letter case and
 * punctuation do not count, so any change of layout passes and any dropped word does not.
 *
 *     lostText([{ source: "a.md", text: "Send it.\nOnly once." }], "Send it.")
 *     // [{ kind: "text", source: "a.md", line: 2, target: "Only once" }]
 */
export function lostText(written: readonly Written[], served: string): Gap[] {
  const rest = withoutEqualLines(written, served);
  return rest.written.some(({ text }) => text.trim() !== "") ? lostWords(rest.written, rest.served) : [];
}

/** Most lines are served as they were written, and need not be split into words. */
function withoutEqualLines(
  written: readonly Written[],
  served: string,
): { written: Written[]; served: string } {
  const left = Map.groupBy(served.split("\n"), (line) => line.trim());
  const unmatched = (line: string): string => (left.get(line.trim())?.pop() === undefined ? line : "");
  return {
    written: written.map(({ source, text }) => ({
      source,
      text: text.split("\n").map(unmatched).join("\n"),
    })),
    served: [...left.values()].flat().join("\n"),
  };
}

function lostWords(written: readonly Written[], served: string): Gap[] {
  const shown = wordsOf(served.toLowerCase());
  const spare = new Map<string, number>();
  for (const word of shown) spare.set(word, (spare.get(word) ?? 0) + 1);
  let isWhole = true;
  for (const { text } of written) {
    for (const word of wordsOf(text.toLowerCase())) {
      const left = (spare.get(word) ?? 0) - 1;
      spare.set(word, left);
      isWhole &&= left >= 0;
    }
  }
  if (isWhole) return [];

  // Of a word that stands in several places, those were lost whose neighbours are not beside it any more.
  const pairs = new Set(shown.map((word, at) => `${word} ${shown[at + 1]}`));
  const suspects = written.flatMap((from) => occurrencesIn(from, (key) => (spare.get(key) ?? 0) < 0, pairs));
  const lost = new Set(
    [...Map.groupBy(suspects, ({ word }) => word.toLowerCase())].flatMap(([key, same]) =>
      same.toSorted((a, b) => a.kept - b.kept).slice(0, -(spare.get(key) ?? 0)),
    ),
  );
  return inRuns(suspects.filter((each) => lost.has(each)));
}

function wordsOf(text: string): string[] {
  return text.normalize("NFC").match(WORD) ?? [];
}

function occurrencesIn(
  from: Written,
  isShort: (key: string) => boolean,
  pairs: ReadonlySet<string>,
): Occurrence[] {
  const words = from.text
    .split("\n")
    .flatMap((text, at) => wordsOf(text).map((word) => ({ word, key: word.toLowerCase(), line: at + 1 })));
  return words.flatMap(({ word, key, line }, at) => {
    if (!isShort(key)) return [];
    const beside = [`${words[at - 1]?.key} ${key}`, `${key} ${words[at + 1]?.key}`];
    return { from, line, word, kept: beside.filter((pair) => pairs.has(pair)).length };
  });
}

function inRuns(lost: readonly Occurrence[]): Gap[] {
  const runs: { first: Occurrence; words: string[] }[] = [];
  for (const [at, each] of lost.entries()) {
    const before = lost[at - 1];
    if (before?.from === each.from && each.line - before.line <= 1) runs.at(-1)?.words.push(each.word);
    else runs.push({ first: each, words: [each.word] });
  }
  return runs.map(({ first: { from, line }, words }) => ({
    kind: "text",
    source: from.source,
    line,
    target: shortened(words.join(" "), LONGEST_QUOTE),
  }));
}
