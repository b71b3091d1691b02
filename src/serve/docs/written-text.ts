import type { DocsText } from "../../record/formats/docs-text.ts";
import type { Page } from "./corpus.ts";

/** What a page is written from: its own text first, then the snippets that it includes. */
export function textsOfPage(page: Page): DocsText[] {
  const pages = [page.path];
  if (page.files) return page.files().map(({ name, text }) => ({ source: name, pages, text }));
  return [{ source: null, pages, text: page.markdown(), ...(page.source === null && { generated: true }) }];
}

/** One text for each file, with all the pages that show it. The first version of a file is the one that is kept. */
export function joinedByFile(texts: Iterable<DocsText>): DocsText[] {
  const byFile = Map.groupBy(texts, ({ source, pages }) => source ?? `\0${pages[0]}`);
  return [...byFile.values()].flatMap(([first, ...others]) =>
    first ? { ...first, pages: [...new Set([first, ...others].flatMap(({ pages }) => pages))] } : [],
  );
}
