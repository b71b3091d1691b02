import type { DocsText } from "../record/formats/docs-text.ts";
import { type HistoryEvent, pageKey } from "../score/history.ts";
import type { InstalledPage } from "../score/installed-use.ts";
import { codeBlocksOf } from "./code-blocks.ts";
import { linesOf } from "./place.ts";

/** A line of a page, with what stands around it. */
export interface DocsLine {
  text: DocsText;
  /** Counted from 1. */
  number: number;
  words: string;
  inCode: boolean;
  /** That of its code block. Empty in prose, and where the block names none. */
  language: string;
  /** Its heading, and all the lines under that. */
  section: DocsLine[];
}

/** The docs that one trial's agent was sent. */
export interface PagesRead {
  all: DocsText[];
  /** Those that it had before a place in the history, the latest first. */
  before(moment: number): DocsText[];
}

export function pagesRead(
  texts: readonly DocsText[],
  history: readonly HistoryEvent[],
  installed: readonly InstalledPage[] = [],
): PagesRead {
  const firstSent = new Map<string, number>();
  for (const event of history)
    if (event.kind === "fetch")
      for (const key of [event.pages, event.quoted, event.status === 200 ? pageKey(event.path) : []].flat())
        firstSent.getOrInsert(key, event.index);

  // A file that is not known to have been left unread may be what the agent went by.
  for (const { page, loaded, at } of installed) {
    const earlier = at === null ? 0 : history.filter((event) => event.at !== null && event.at < at).length;
    if (loaded !== false) firstSent.set(pageKey(page), earlier - 0.75);
  }

  const sent = texts.flatMap((text) => {
    const pages = text.pages.filter((page) => firstSent.has("all") || firstSent.has(pageKey(page)));
    const moments = ["all", ...pages.map(pageKey)].flatMap((key) => firstSent.get(key) ?? []);
    return pages.length > 0 ? { text, at: moments.reduce((a, b) => Math.min(a, b)) } : [];
  });
  return {
    all: sent.map(({ text }) => text),
    before: (moment) =>
      sent
        .filter(({ at }) => at < moment)
        .sort((a, b) => b.at - a.at)
        .map(({ text }) => text),
  };
}

/** Nobody writes a longer line by hand, and every rule here searches lines with patterns. */
const LONGEST_LINE = 2000;

const parsed = new WeakMap<DocsText, DocsLine[]>();

export function docsLines(text: DocsText): readonly DocsLine[] {
  return parsed.getOrInsertComputed(text, () => {
    const code = new Map(
      codeBlocksOf(text).flatMap(({ line, code, language }) =>
        code.split("\n").map((_, at) => [line + at, language] as const),
      ),
    );
    let section: DocsLine[] = [];
    return linesOf(text).map((words, index) => {
      const inCode = code.has(index + 1);
      if (!inCode && /^#{1,6} /.test(words)) section = [];
      const language = code.get(index + 1) ?? "";
      const line = {
        text,
        number: index + 1,
        words: words.slice(0, LONGEST_LINE),
        inCode,
        language,
        section,
      };
      section.push(line);
      return line;
    });
  });
}

/** The lines that match, of the texts that hold `word` in any letter case. */
export function linesMatching(texts: readonly DocsText[], word: string, pattern: RegExp): DocsLine[] {
  const holds = new RegExp(RegExp.escape(word), "i");
  return texts.flatMap((text) =>
    holds.test(text.text) ? docsLines(text).filter(({ words }) => pattern.test(words)) : [],
  );
}
