import { decodeHTML } from "entities/decode";
import type { DocsText } from "../record/formats/docs-text.ts";
import { once } from "../system/once.ts";
import { type DocsLine, docsLines } from "./pages-read.ts";

const SHORTEST_QUOTE = 3;
/** A word on more than this share of the lines says nothing of which is meant. */
const COMMON = 0.05;
/** How much the words around a claim count, and those of a line's heading, beside the claim's own on the line. */
const CONTEXT = 0.3;
const CODE = /`[^`]+`|"[^"]+"|“[^”]+”|(?<!\w)'[^']+'(?!\w)|\b\w*(?:_|[a-z][A-Z])\w+|\b[A-Z]{3,}\b/g;
/** A parameter with its value, which prose gives without quotes. */
const LITERAL = /\b\w+=[^\s,;`"']*[^\s,.;`"')]/g;
const FILLER = new Set(
  termsOf(
    `a an the and or but not no of to in on at by for from with as is are was were be been it its this that these those they
    their there here i my me we our you your do does did has have had can cannot will would should must may if so than then
    one two only also which what when who how any all each every use uses used using app doc docs documentation documented
    guide page say says said tell tells show shows actually really wrong instead error mistake work works api`,
  ),
);

export interface LineMatch {
  line: DocsLine;
  score: number;
  /** How many rare words it shares with the claim. One that is written as code counts twice, as does code that it repeats. */
  anchors: number;
}

/** The lines that share words with a claim, the best first. Rare words count most, and `context` breaks ties. */
export type LineSearch = (claim: string, context: string, among: readonly DocsLine[]) => LineMatch[];

/** Words in lower case and without their endings. A name such as `due_on` stays whole. */
export function termsOf(text: string): string[] {
  return (text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? []).map((word) =>
    /^[a-z]{4,}$/.test(word) ? word.replace(/(?<=...)(ing|ed|es|s|e)$/, "") : word,
  );
}

const termsByLine = new WeakMap<DocsLine, Set<string>>();

function termsOn(line: DocsLine): Set<string> {
  return termsByLine.getOrInsertComputed(line, () => new Set(termsOf(asShown(line))));
}

export function lineSearch(texts: readonly DocsText[]): LineSearch {
  const counted = once(() => {
    const lines = texts.flatMap(docsLines);
    const linesWith = new Map<string, number>();
    for (const line of lines)
      for (const term of termsOn(line)) linesWith.set(term, (linesWith.get(term) ?? 0) + 1);
    return { linesWith, total: lines.length };
  });

  return (claim, context, among) => {
    const { linesWith, total } = counted();
    const weight = (terms: Iterable<string>): number =>
      [...terms].reduce((sum, term) => sum + Math.log(1 + total / (linesWith.get(term) ?? total)), 0);
    const claimed = new Set(termsOf(claim)).difference(FILLER);
    const around = new Set(termsOf(context)).difference(FILLER).difference(claimed);
    const code = new Set((claim.match(CODE) ?? []).flatMap(termsOf));
    const literals = `${claim} ${context}`.match(LITERAL) ?? [];
    const isRare = (term: string): boolean => (linesWith.get(term) ?? 0) <= Math.max(3, total * COMMON);

    return among
      .flatMap((line) => {
        const own = termsOn(line);
        const shared = claimed.intersection(own);
        const repeated = literals.filter((literal) => line.words.includes(literal));
        if (shared.size + repeated.length === 0) return [];
        const heading = termsOn(line.section[0] ?? line).difference(own);
        const nearby = weight(around.intersection(own)) + weight(claimed.union(around).intersection(heading));
        const score =
          (weight(shared) +
            weight(shared.intersection(code)) +
            weight(new Set(repeated.flatMap(termsOf))) +
            CONTEXT * nearby) /
          (line.text.generated ? 2 : 1);
        const rare = [...shared].filter(isRare);
        return {
          line,
          score,
          anchors: rare.length + rare.filter((term) => code.has(term)).length + 2 * repeated.length,
        };
      })
      .sort((a, b) => b.score - a.score);
  };
}

/** A line without the markup that a reader of the page never sees. */
function asShown({ words, inCode }: DocsLine): string {
  if (inCode) return words;
  return decodeHTML(words.replace(/^\s*(```.*|\d+[.)] )|\]\([^()\s]*\)|<\/\w+>/g, " "));
}

function lettersOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
}

/** The lines on which a quote stands, wherever it does, whatever the markup and line breaks. An ellipsis may leave words out. */
export function linesOfQuote(text: DocsText, quote: string): DocsLine[] {
  const lines = docsLines(text);
  const letters = lines.map((line) => lettersOf(asShown(line)));
  const whole = letters.join("");
  const pieces = decodeHTML(quote.replace(/\]\([^()\s]*\)/g, ""))
    .split(/…|\.{3}/)
    .map(lettersOf)
    .filter(Boolean);
  if (pieces.join("").length < SHORTEST_QUOTE || !pieces.every((piece) => whole.includes(piece))) return [];

  const spans = pieces.flatMap((piece) =>
    Array.from(whole.matchAll(new RegExp(piece, "g")).take(100), ({ index }) => [
      index,
      index + piece.length,
    ]),
  );
  let end = 0;
  return lines.filter((_, at) => {
    const start = end;
    end += letters[at]?.length ?? 0;
    return end > start && spans.some(([from = 0, to = 0]) => from < end && to > start);
  });
}
