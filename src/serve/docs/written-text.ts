import type { DocsText } from "../../record/formats/docs-text.ts";
import type { Page } from "./corpus.ts";
import { isPartial } from "./losses.ts";

/** What a page is written from: its own text first, then the snippets that it includes. */
export function textsOfPage(page: Page): DocsText[] {
  const shownOn = { pages: [page.path], ...(isPartial(page) && { partial: [page.path] }) };
  if (page.files) return page.files().map(({ name, text }) => ({ source: name, ...shownOn, text }));
  return [
    { source: null, ...shownOn, text: page.markdown(), ...(page.source === null && { generated: true }) },
  ];
}
