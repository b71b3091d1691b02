import { textOfHtml } from "../../serve/docs/html-reading.ts";
import { DAY_MS } from "./market/record-dates.ts";
import { hasPhrase, runsOf, wordsOf } from "./market/words.ts";

const RUN = 3;
const SHARED_PART = 0.8;
/** One such word changes what a sentence says, however much of the rest is the same. */
const TELLING = /\d|^(no|not|never)$/;
const DAY = /^\d{4}-\d\d-\d\d/;
const PUBLISHED = ["article:published_time", "datePublished", "date", "pubdate", "dc.date", "dcterms.issued"]
  .flatMap((name) => ["property", "name", "itemprop"].map((attribute) => `[${attribute}="${name}" i]`))
  .join(", ");

export function pageText(body: string, isHtml: boolean): string {
  return isHtml ? textOfHtml(body) : body;
}

/**
 * Tells whether a text carries an excerpt. An excerpt is Markdown and may skip passages, so most of its runs of
 * three words must be there, and each number and negation must stand beside a word that it stands beside there.
 */
export function excerptFinder(text: string): (excerpt: string) => boolean {
  const page = wordsOf(text);
  const [runs, pairs] = [new Set(runsOf(page, RUN)), new Set(runsOf(page, 2))];
  return (excerpt) => {
    const plain = excerpt.replace(/\]\([^()\s]*(?: "[^"]*")?\)/g, "]").replace(/^\s*\d+[.)] /gm, "");
    const passages = plain.split(/\n+|…|\.{3}/).map(wordsOf);
    const wanted = passages.flatMap((words) => runsOf(words, RUN));
    if (wanted.length === 0) return hasPhrase(text, plain);
    const isInPlace = (word: string, at: number, words: string[]): boolean =>
      words.length < RUN ||
      !TELLING.test(word) ||
      pairs.has(`${words[at - 1]} ${word}`) ||
      pairs.has(`${word} ${words[at + 1]}`);
    return (
      wanted.filter((run) => runs.has(run)).length >= wanted.length * SHARED_PART &&
      passages.every((words) => words.every(isInPlace))
    );
  };
}

/** The days on which a page says that it was published, in its meta tags, microdata or JSON-LD. */
export function publishedDays(html: string): string[] {
  const found = Array.from(html.matchAll(/"datePublished"\s*:\s*"([^"]{10})/g), ([, day = ""]) => day);
  new HTMLRewriter()
    .on(PUBLISHED, {
      element: (element) =>
        void found.push(element.getAttribute("content") ?? element.getAttribute("datetime") ?? ""),
    })
    .transform(html);
  return found.flatMap((text) => DAY.exec(text.trim())?.[0] ?? []);
}

/** A day apart is the same moment in another time zone. */
export function isSameDay(a: string, b: string): boolean {
  return Math.abs(Date.parse(a.slice(0, 10)) - Date.parse(b.slice(0, 10))) <= DAY_MS;
}
