import type { PageRecord } from "../../record/formats/coverage.ts";
import type { Surface } from "../../record/formats/mode.ts";
import type { Corpus, Page } from "./corpus.ts";
import { type Rehost, SANDBOX_ORIGIN } from "./hosts.ts";
import { reachFrom } from "./reach.ts";
import { docsSurfaces } from "./surfaces.ts";

/** This runs while an agent waits for its first page, so the work is bounded. */
const SMALL_DOCS = 200;
const LONGEST_WALK = 1000;
const MOST_REQUESTS = 50;
const LONGEST_LINE = 300;
const REQUEST = /\b(GET|POST|PUT|PATCH|DELETE)\b.*\/\w/;

/** What blame needs to know of pages besides their facts. `named` are those that carry something. */
export function pageRecords(corpus: Corpus, named: ReadonlySet<Page>, rehost: Rehost): PageRecord[] {
  if (named.size === 0) return [];
  /** `listsAll` says that pdesk wrote the navigation or the index, which then names every listed page. */
  const unreached = (surfaces: Surface[], start: string, listsAll: boolean): Page[] => {
    const sought = [...named].filter((page) => !(listsAll && corpus.listed.includes(page)));
    const { pages } = reachFrom(docsSurfaces(corpus, new Set(surfaces)), start, {
      localise: (text) => rehost(text, SANDBOX_ORIGIN),
      checkAnchors: false,
      isEnough: (found) => found.size >= LONGEST_WALK || sought.every(({ path }) => found.has(path)),
    });
    return pages.size >= LONGEST_WALK ? [] : sought.filter(({ path }) => !pages.has(path));
  };
  const unlinked = {
    html: unreached(["html"], "/", corpus.rendered),
    llms: unreached(["llms", "markdown"], "/llms.txt", corpus.llms === undefined),
  };
  const others = corpus.rendered && corpus.pages.length <= SMALL_DOCS ? corpus.pages : [];
  return Array.from(new Set([...named, ...others]), (page) => {
    const text = page.markdown();
    return {
      path: page.path,
      source: page.source,
      digest: Bun.SHA256.hash(text, "hex").slice(0, 16),
      unlinkedFrom: (["html", "llms"] as const).filter((start) => unlinked[start].includes(page)),
      requests: named.has(page) ? requestsIn(text) : [],
    };
  });
}

function requestsIn(markdown: string): string[] {
  return markdown
    .split("\n")
    .map((line) => line.trim().slice(0, LONGEST_LINE).replace(/ \\$/, ""))
    .filter((line) => REQUEST.test(line))
    .slice(0, MOST_REQUESTS);
}
