import { Database } from "bun:sqlite";
import type { Page } from "./corpus.ts";
import { maskCode } from "./markdown-code.ts";

const MOST_TERMS = 12;
const MOST_COMMON_TERMS = 6;
const MANY_PAGES = 1000;
const PAGES_AT_START = 500;
const PAGES_A_TURN = 40;
const EXCERPT_LENGTH = 700;
const FILLER = new Set(
  "a an and are as at be by can do does for from how i in is it my of on or that the this to we what when where which with".split(
    " ",
  ),
);

export interface Hit {
  page: Page;
  /** The section that matches best. */
  heading: string;
  excerpt: string;
}

export type Search = (query: string, limit: number) => Hit[];

/** BM25 over whole pages, with a word in a title or heading worth more than one in the text. */
export function searchIndex(pages: readonly Page[]): Search {
  const db = new Database(":memory:");
  db.run(`CREATE VIRTUAL TABLE pages USING fts5(title, headings, body,
    content = '', tokenize = 'porter unicode61 remove_diacritics 2')`);
  // Left at its default, the index is flushed and merged for each megabyte of terms.
  db.run("INSERT INTO pages (pages, rank) VALUES ('hashsize', 67108864)");
  const finishIndex = fillIndex(db, pages);
  // A word that most pages mention has no weight in BM25, so a page with it in its title gets points for that.
  const select = db.query<{ rowid: number }, [string, number]>(`
    SELECT rowid FROM pages WHERE pages MATCH ?1
    ORDER BY bm25(pages, 8, 4, 1) - 2 * (rowid IN (SELECT rowid FROM pages WHERE title MATCH ?1)), rowid LIMIT ?2`);

  const beyond = db.query<{ rowid: number }, [string, number]>(
    "SELECT rowid FROM pages WHERE pages MATCH ? LIMIT 1 OFFSET ?",
  );
  const onMoreThan = (term: string, count: number): boolean => beyond.get(`"${term}"`, count) !== null;
  // BM25 gives no weight to a word that half the pages have, yet scoring it on each of them is most of a search.
  const worthScoring = (terms: string[]): string[] => {
    if (pages.length < MANY_PAGES) return terms;
    const present = terms.filter((term) => onMoreThan(term, 0));
    const telling = present.filter((term) => !onMoreThan(term, pages.length >> 1));
    return telling.length > 0 ? telling : (present.length > 0 ? present : terms).slice(0, MOST_COMMON_TERMS);
  };

  return (query, limit) => {
    finishIndex();
    const terms = termsOf(query);
    if (terms.length === 0) return [];
    // Each term is quoted, so nothing in a query is read as FTS syntax.
    const rows = select.all(
      worthScoring(terms)
        .map((term) => `"${term}"`)
        .join(" OR "),
      limit,
    );
    return rows.flatMap(({ rowid }) => {
      const page = pages[rowid];
      return page ? [{ page, ...bestSection(page, terms) }] : [];
    });
  };
}

/**
 * Indexes a few pages at each turn of the event loop, so that a large corpus does not hold up the start.
 * The function returned does the rest at once: no search may see part of the docs.
 */
function fillIndex(db: Database, pages: readonly Page[]): () => void {
  const insert = db.query("INSERT INTO pages (rowid, title, headings, body) VALUES (?, ?, ?, ?)");
  let done = 0;
  const add = (count: number): void => {
    for (const page of pages.slice(done, done + count)) {
      const markdown = page.markdown();
      const headings = markdown.match(/\n#{2,4} .*/g)?.join("") ?? "";
      insert.run(done++, page.title, page.description + headings, markdown);
    }
    if (done === pages.length && db.inTransaction) db.run("COMMIT");
  };
  const addLater = (): void => {
    if (done === pages.length) return;
    setTimeout(() => {
      try {
        add(PAGES_A_TURN);
        addLater();
      } catch {
        // The next search meets the same page, and has someone to report to.
      }
    }).unref();
  };
  db.run("BEGIN");
  add(PAGES_AT_START);
  addLater();
  return () => add(pages.length);
}

/** A dotted or hyphenated name stays together, and is then matched as a phrase. */
function termsOf(query: string): string[] {
  const words = [...new Set(query.toLowerCase().match(/[\p{L}\p{N}]+(?:[._/-][\p{L}\p{N}]+)*/gu))];
  const telling = words.filter((word) => !FILLER.has(word));
  return (telling.length > 0 ? telling : words).slice(0, MOST_TERMS);
}

function bestSection(page: Page, terms: readonly string[]): Omit<Hit, "page"> {
  // The index matches by stem. Dropping a common ending finds the same words well enough to pick a section.
  const stems = terms.map((term) => term.replace(/(?<=.{4})(ing|ed|es|s|e|y)$/, ""));
  const { text, restore } = maskCode(page.markdown());
  let best = { score: -1, heading: page.title, body: "", at: 0 };
  for (const section of text.split(/^(?=#{1,4} )/m).map(restore)) {
    const [, heading = page.title, body = ""] = /^(?:#+ (.*))?\s*([\s\S]*)/.exec(section) ?? [];
    const lower = body.toLowerCase();
    const places = stems.map((stem) => lower.indexOf(stem)).filter((at) => at !== -1);
    const score = places.length + 1.5 * stems.filter((stem) => heading.toLowerCase().includes(stem)).length;
    if (body !== "" && score > best.score)
      best = { score, heading, body, at: Math.min(...places, body.length) };
  }
  const late = best.at > EXCERPT_LENGTH / 2 && best.at < best.body.length;
  const from = late ? Math.max(best.body.lastIndexOf("\n", best.at) + 1, best.at - EXCERPT_LENGTH / 2) : 0;
  const more = from + EXCERPT_LENGTH < best.body.length;
  const excerpt = best.body
    .slice(from, from + EXCERPT_LENGTH)
    .trim()
    .toWellFormed();
  return { heading: best.heading, excerpt: `${from > 0 ? "… " : ""}${excerpt}${more ? " …" : ""}` };
}
