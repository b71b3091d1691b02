import type { Carrier, Coverage, PageRecord } from "../../record/formats/coverage.ts";
import type { Surface } from "../../record/formats/mode.ts";
import type { KnownError, Outcome } from "../../record/formats/scenario.ts";
import type { Corpus, Page } from "./corpus.ts";
import { holds, type Wording, wordingOf } from "./facts.ts";
import { findPage } from "./find-page.ts";
import { type Rehost, SANDBOX_ORIGIN } from "./hosts.ts";
import { lookAlike } from "./look-alike.ts";
import { isPartial } from "./losses.ts";
import { reachFrom } from "./reach.ts";
import { docsSurfaces } from "./surfaces.ts";

const FROM_HTML: Surface[] = ["html"];
const FROM_MARKDOWN: Surface[] = ["markdown", "llms", "mcp"];

/** The surfaces on which a page holds a text. */
type SurfacesWith = (page: Page, text: string) => Surface[];

interface CoverageRequest {
  name: string;
  corpus: Corpus;
  errors: readonly KnownError[];
  rehost: Rehost;
}

/** This runs while an agent waits for its first page, so the work is bounded. */
const SMALL_DOCS = 200;
const LONGEST_WALK = 1000;

/** Resolves what a scenario says of its pages against the docs as they are now. */
export function coverageOf(
  { name, corpus, errors, rehost }: CoverageRequest,
  { id: task, outcomes }: { id: string | undefined; outcomes: readonly Outcome[] },
): Coverage {
  const wordings = new Map<Page, Wording>();
  const surfacesWith = (page: Page, text: string): Surface[] => {
    const wording = wordings.getOrInsertComputed(page, wordingOf);
    return [
      ...(holds(wording.html(), text) ? FROM_HTML : []),
      ...(holds(wording.markdown(), text) ? FROM_MARKDOWN : []),
    ];
  };

  const textOf = (fact: Outcome["facts"][number]): string => (typeof fact === "string" ? fact : fact.text);
  const declared = [...outcomes, ...errors].flatMap(({ facts }) => facts.map(textOf));
  const isKnown = (phrase: string): boolean =>
    [...declared, corpus.openapi?.() ?? ""].some((text) => text.includes(phrase));
  const named = new Set<Page>();

  const carriersOf = (needs: Pick<Outcome, "pages" | "facts">): Map<Page, Carrier> => {
    const carriers = new Map<Page, Carrier>();
    const carrier = (page: Page): Carrier =>
      carriers.getOrInsert(page, { path: page.path, source: page.source, facts: [] });
    const pages = needs.pages.flatMap((each) => findPage(corpus, each) ?? []);
    for (const page of pages) carrier(page);
    for (const fact of needs.facts) {
      const text = textOf(fact);
      const candidates = typeof fact === "string" ? pages : [findPage(corpus, fact.page) ?? []].flat();
      const holder = candidates.find((each) => surfacesWith(each, text).length > 0);
      const misstated = (holder ? [] : candidates)
        .map((page) => ({ page, instead: lookAlike(page, text, isKnown) }))
        .find(({ instead }) => instead !== undefined);
      const page = holder ?? misstated?.page ?? candidates[0];
      if (!page) continue;
      const inOpenApi: Surface[] = corpus.openapi?.().includes(text) ? ["openapi"] : [];
      const held = surfacesWith(page, text);
      // The fact may be in what pdesk lost.
      const isUnknown = !held.includes("markdown") && (holder ? [holder] : candidates).some(isPartial);
      const surfaces = isUnknown ? null : [...held, ...inOpenApi];
      carrier(page).facts.push({ text, surfaces, instead: misstated?.instead });
    }
    for (const page of carriers.keys()) named.add(page);
    return carriers;
  };

  const resolved = outcomes.map((outcome) => ({ outcome, carriers: carriersOf(outcome) }));
  const operations = carriersByOperation(corpus, resolved, surfacesWith);
  const knownErrors = errors.map(({ error, operation, misleading, ...needs }) => ({
    error: String(error),
    operation,
    misleading,
    pages: [...carriersOf(needs).values()],
  }));

  return {
    format: 1,
    scenario: name,
    task,
    outcomes: resolved.map(({ outcome: { id, title, hard, operations }, carriers }) => ({
      id,
      title,
      hard,
      operations,
      pages: [...carriers.values()],
    })),
    operations,
    errors: knownErrors,
    pages: pageRecords(corpus, named, rehost),
  };
}

function carriersByOperation(
  corpus: Corpus,
  resolved: readonly { outcome: Outcome; carriers: Map<Page, Carrier> }[],
  surfacesWith: SurfacesWith,
): Coverage["operations"] {
  const byOperation = new Map<string, Carrier[]>();
  for (const { outcome, carriers } of resolved) {
    for (const operation of outcome.operations) {
      const own =
        outcome.operations.length > 1
          ? narrowed(carriers, operation, outcome.operations, surfacesWith)
          : carriers.values();
      byOperation.getOrInsert(operation, []).push(...own);
    }
  }
  for (const { path, source, operations = [] } of corpus.pages) {
    for (const operation of operations) byOperation.getOrInsert(operation, [{ path, source, facts: [] }]);
  }
  return [...byOperation].map(([operation, carriers]) => ({ operation, pages: merged(carriers) }));
}

/** Of an outcome's pages, those that matter to one of its several operations. A page that lacks a fact always does. */
function narrowed(
  carriers: Map<Page, Carrier>,
  operation: string,
  all: readonly string[],
  surfacesWith: SurfacesWith,
): Carrier[] {
  const naming = [...carriers].filter(([page]) => surfacesWith(page, operation).length > 0);
  if (naming.length === 0) return [...carriers.values()];
  const declared = naming.filter(([, { facts }]) => facts.some(({ text }) => text === operation));
  const chosen = new Map(declared.length > 0 ? declared : naming);
  return [...carriers].flatMap(([page, carrier]) =>
    chosen.has(page) || carrier.facts.some(({ surfaces }) => surfaces?.length === 0)
      ? { ...carrier, facts: carrier.facts.filter(({ text }) => text === operation || !all.includes(text)) }
      : [],
  );
}

/** Two outcomes may name one page for one operation. */
function merged(carriers: readonly Carrier[]): Carrier[] {
  return Array.from(
    Map.groupBy(carriers, ({ path }) => path),
    ([path, same]) => ({ path, source: same[0]?.source ?? null, facts: same.flatMap(({ facts }) => facts) }),
  );
}

/** What blame needs to know of pages besides their facts. `named` are those that carry something. */
function pageRecords(corpus: Corpus, named: ReadonlySet<Page>, rehost: Rehost): PageRecord[] {
  /** `listsAll` says that pdesk wrote the navigation or the index, which then names every listed page. */
  const unreached = (surfaces: Surface[], start: string, listsAll: boolean): Page[] => {
    const sought = [...named].filter((page) => !(listsAll && corpus.listed.includes(page)));
    if (sought.length === 0) return [];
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
  return Array.from(new Set([...named, ...others]), (page) => ({
    path: page.path,
    source: page.source,
    digest: Bun.SHA256.hash(page.markdown(), "hex").slice(0, 16),
    unlinkedFrom: (["html", "llms"] as const).filter((start) => unlinked[start].includes(page)),
    ...(named.has(page) && isPartial(page) && { partial: true }),
  }));
}
