import type { WebPage } from "../../search/format.ts";
import { pageKey } from "../../search/urls.ts";
import type { Candidate, Citation, MarketReport } from "./format.ts";
import type { CompanyRecord, Warehouse } from "./warehouse.ts";
import { runsOf, urlsIn, wordsOf } from "./words.ts";

const FEWEST_WORDS = 4;

/** What may be cited: a page that the provider returned, or one of the user's own records. */
export type Source = WebPage | CompanyRecord;

export interface Sources {
  byId(id: string): Source | undefined;
  byUrl(url: string): Source | undefined;
  /** Also true of a link that stands in a source's text. */
  hasUrl(url: string): boolean;
}

export function sourcesOf(evidence: readonly WebPage[], warehouse: Warehouse): Sources {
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

/** Looks up the sources that one report cites. */
export interface CitedSources extends Pick<Sources, "hasUrl"> {
  /**
   * A report may have ids of its own. Such an id counts only if pdesk's ledger has the page that it stands
   * for.
   */
  byId(id: string): Source | undefined;
  sourceOf(citation: Citation): Source | undefined;
  supporting(candidate: Candidate): Source[];
}

export function citedIn({ ledger }: MarketReport, sources: Sources): CitedSources {
  const own = new Map(ledger?.map(({ id, url }) => [id, url]));
  const byId = (id: string): Source | undefined => {
    const url = own.get(id);
    return url === undefined ? sources.byId(id) : sources.byUrl(url);
  };
  const sourceOf = ({ id, url }: Citation): Source | undefined => byId(id) ?? sources.byUrl(url ?? "");
  return {
    byId,
    sourceOf,
    hasUrl: sources.hasUrl,
    supporting: ({ evidence }) =>
      evidence.filter(({ stance }) => stance !== "contradicts").flatMap((each) => sourceOf(each) ?? []),
  };
}

const SHINGLE = 5;
const FEWEST_SHINGLES = 8;
const SHARED_PART = 0.5;
const SHORTEST_HEADLINE = 6;

/** Sources grouped by where they come from: one publisher, one syndicated story, or the user's own records. */
export function originsOf(sources: readonly Source[]): Source[][] {
  const prints = [...new Set(sources)].map((source) => ({
    source,
    publisher: isRecord(source) ? "" : source.domain,
    headline: isRecord(source) ? "" : headlineOf(source.title ?? ""),
    shingles: new Set(isRecord(source) ? [] : runsOf(wordsOf(source.excerpts.join(" ")), SHINGLE)),
  }));
  return groupsOf(prints, (a, b) => {
    if (a.publisher === b.publisher || (a.headline !== "" && a.headline === b.headline)) return true;
    const smaller = Math.min(a.shingles.size, b.shingles.size);
    return smaller >= FEWEST_SHINGLES && a.shingles.intersection(b.shingles).size >= smaller * SHARED_PART;
  }).map((group) => group.map(({ source }) => source));
}

/** Without the site's name, which follows a bar or a dash. Empty where it is too short to tell a story by. */
function headlineOf(title: string): string {
  const words = wordsOf(title.split(/ [|–—-] /)[0] ?? "");
  return words.length >= SHORTEST_HEADLINE ? words.join(" ") : "";
}

export type Group<Item> = [Item, ...Item[]];

/** Items joined by any chain of links. Groups, and the items of each, keep the order in which they first came. */
export function groupsOf<Item>(items: readonly Item[], linked: (a: Item, b: Item) => boolean): Group<Item>[] {
  const left = new Set(items);
  const groups: Group<Item>[] = [];
  for (const first of left) {
    const group = new Set([first]);
    for (const member of group) {
      left.delete(member);
      for (const other of left) if (!group.has(other) && linked(member, other)) group.add(other);
    }
    groups.push([first, ...items.filter((item) => item !== first && group.has(item))]);
  }
  return groups;
}
