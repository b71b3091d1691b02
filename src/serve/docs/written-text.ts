import { type DocsText, joinedByFile } from "../../record/formats/docs-text.ts";
import type { Corpus, Page } from "./corpus.ts";

/** What a page is written from: its own text first, then the snippets that it includes. */
export function textsOfPage(page: Page): DocsText[] {
  const pages = [page.path];
  if (page.files) return page.files().map(({ name, text }) => ({ source: name, pages, text }));
  return [{ source: null, pages, text: page.markdown(), ...(page.source === null && { generated: true }) }];
}

/** Those of all the pages that somebody wrote, each file once. */
export function writtenTexts({ pages }: Corpus): DocsText[] {
  return joinedByFile(pages.filter(({ source }) => source !== null).flatMap(textsOfPage));
}
