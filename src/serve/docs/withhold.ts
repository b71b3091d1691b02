import { once } from "../../system/once.ts";
import { decodeText } from "../../system/text/decode.ts";
import type { Asset, Corpus, Page } from "./corpus.ts";

/** So many words in a row are a quotation, and no chance. */
const QUOTED_WORDS = 8;
const TEXT_TYPE = /^text\/|script|json|xml|yaml/;
const MARKUP = /<(script|style)\b[\s\S]*?<\/\1>|<[^<>]*>/i;
/** Scripts and JSON spell a line break, and HTML an apostrophe, with letters that are no part of a word. */
const ESCAPES = /\\(u[\da-f]{4}|x[\da-f]{2}|[nrt])|&#?\w+;/gi;

/** The docs with some pages gone from every surface. A link to one in another page's text stays, and is a dead end. */
export function withholding(corpus: Corpus, paths: readonly string[]): Corpus {
  if (paths.length === 0) return corpus;
  const isServed = ({ path }: Page): boolean => !paths.includes(path);
  const listed = once(() => corpus.listed.filter(isServed));
  const ownPhrases = once(() => {
    const phrases = new Set(corpus.pages.filter((page) => !isServed(page)).flatMap(phrasesOfPage));
    for (const page of corpus.pages.filter(isServed))
      for (const phrase of phrasesOfPage(page)) phrases.delete(phrase);
    return phrases;
  });
  const quoting = new Map<string, boolean>();
  /** A built site also has each page's text in its scripts and its search index. */
  const quotesWithheld = ({ type, body }: Asset): boolean => {
    const content = TEXT_TYPE.test(type) ? body() : "";
    if (content instanceof Blob) return false;
    return phrasesIn(typeof content === "string" ? content : decodeText(content)).some((phrase) =>
      ownPhrases().has(phrase),
    );
  };
  return {
    ...corpus,
    pages: corpus.pages.filter(isServed),
    get listed() {
      return listed();
    },
    digest: Bun.SHA256.hash([corpus.digest, ...paths.toSorted()].join("\0"), "hex"),
    at(path) {
      const entry = corpus.at(path);
      if (entry && "asset" in entry && !corpus.rendered)
        return quoting.getOrInsertComputed(path, () => quotesWithheld(entry.asset)) ? undefined : entry;
      return entry && "page" in entry && !isServed(entry.page) ? undefined : entry;
    },
  };
}

function phrasesOfPage(page: Page): string[] {
  return page
    .html()
    .split(MARKUP)
    .flatMap((text = "") => [...phrasesIn(text)]);
}

function* phrasesIn(text: string): Generator<string> {
  const words = text.replace(ESCAPES, " ").match(/[\p{L}\p{N}]+/gu) ?? [];
  for (let at = 0; at + QUOTED_WORDS <= words.length; at++)
    yield words.slice(at, at + QUOTED_WORDS).join(" ");
}
