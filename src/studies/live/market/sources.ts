import { pageKey } from "../../search/domains.ts";
import type { Evidence } from "../../search/format.ts";
import type { CompanyRecord, Warehouse } from "./warehouse.ts";
import { urlsIn, wordsOf } from "./words.ts";

const FEWEST_WORDS = 4;

/** What may be cited: a page that the provider returned, or one of the user's own records. */
export type Source = Evidence | CompanyRecord;

export interface Sources {
  byId(id: string): Source | undefined;
  byUrl(url: string): Source | undefined;
  /** Also true of a link that stands in a source's text. */
  hasUrl(url: string): boolean;
}

export function sourcesOf(evidence: readonly Evidence[], warehouse: Warehouse): Sources {
  const all = [...warehouse.records, ...evidence];
  const ids = new Map(all.map((source) => [source.id, source]));
  const pages = new Map(all.flatMap((source) => (source.url ? [[pageKey(source.url), source]] : [])));
  const quoted = new Set(all.flatMap(({ excerpts }) => excerpts.flatMap(urlsIn)).map(pageKey));
  return {
    byId: (id) => ids.get(id),
    byUrl: (url) => pages.get(pageKey(url)),
    hasUrl: (url) => pages.has(pageKey(url)) || quoted.has(pageKey(url)),
  };
}

export function isRecord(source: Source): source is CompanyRecord {
  return "company" in source;
}

export function textOf({ title, excerpts }: Source): string {
  return [title ?? "", ...excerpts].join("\n");
}

export function hasUsableExcerpt({ excerpts }: Source): boolean {
  const text = excerpts.join(" ");
  return wordsOf(text).length >= FEWEST_WORDS || text.length >= 40;
}
