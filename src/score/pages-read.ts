import type { Evidence } from "./evidence.ts";
import { isFullText } from "./history.ts";

/** What the server sent one trial of the docs. Each page is named by its `pageKey`. */
export interface PagesRead {
  /** Equal for trials that were served the same pages. Null where the trial does not record which those were. */
  docsDigest: string | null;
  /** How often each page was sent by itself. */
  pages: Map<string, number>;
  /** By path, the requests that were answered with no single page: an index, the OpenAPI file, a search. */
  others: Map<string, number>;
  /** It fetched the file that holds every page. */
  fullText: boolean;
  /** The pages that a search quoted from. */
  quoted: Set<string>;
}

/** Null without a log, or with one too long to follow. */
export function pagesReadIn({ history, docsDigest = null }: Evidence): PagesRead | null {
  if (!history) return null;
  const read: PagesRead = {
    docsDigest,
    pages: new Map(),
    others: new Map(),
    fullText: false,
    quoted: new Set(),
  };
  const add = (counts: Map<string, number>, name: string): unknown =>
    counts.set(name, (counts.get(name) ?? 0) + 1);
  for (const event of history) {
    if (event.kind !== "fetch" || event.status >= 400) continue;
    const { path, pages, quoted } = event;
    for (const key of quoted) read.quoted.add(key);
    if (pages === "all" || pages.length === 0 || isFullText(path)) {
      add(read.others, path);
      read.fullText ||= pages.length > 0;
    } else for (const key of pages) add(read.pages, key);
  }
  return read;
}
