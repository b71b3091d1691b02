import type { Surface } from "../../record/formats/mode.ts";
import type { KnownError, Outcome } from "../../record/formats/scenario.ts";
import type { Gap, TracedOutcome, TraceResult } from "../../record/formats/trace.ts";
import { once } from "../../system/once.ts";
import type { Corpus, Page } from "./corpus.ts";
import { carries } from "./facts.ts";
import { findPage } from "./find-page.ts";
import { lossesOf } from "./losses.ts";
import { type ReachablePages, reachFrom } from "./reach.ts";
import { docsSurfaces } from "./surfaces.ts";

interface TraceRequest {
  scenario: string;
  corpus: Corpus;
  outcomes: readonly (Outcome & { task?: string })[];
  errors: readonly KnownError[];
  /** Whether every page must be reachable and every link must hold. */
  strict: boolean;
  /** Lists an unreachable page only under the outcome or error that needs it, and not again by itself. */
  eachOnce?: boolean;
  /** Makes a production URL of the docs a path in the sandbox. */
  localise(text: string): string;
}

/** Checks, through the same code that answers an agent, that the docs can carry each outcome. */
export function traceDocs({
  scenario,
  corpus,
  outcomes,
  errors,
  strict,
  eachOnce,
  localise,
}: TraceRequest): TraceResult {
  const pages = corpus.pages.filter((page) => !page.supplement);
  const named = [...outcomes, ...errors].flatMap(({ pages, facts }) => [
    ...pages,
    ...facts.flatMap((fact) => (typeof fact === "string" ? [] : (fact.page ?? []))),
  ]);
  const needed = once(() => named.flatMap((name) => findPage(corpus, name) ?? []));
  const byPath = new Map(corpus.pages.map((page) => [page.path, page]));
  const walk = (surfaces: Surface[], start: string): ReachablePages => {
    const checkAnchors = strict && corpus.rendered && surfaces.includes("html");
    let met = 0;
    const isEnough = (found: ReadonlySet<string>): boolean => {
      while (found.has(pages[met]?.path ?? "")) met++;
      return !checkAnchors && met === pages.length && needed().every(({ path }) => found.has(path));
    };
    const reached = reachFrom(docsSurfaces(corpus, new Set(surfaces)), start, {
      localise,
      checkAnchors,
      isEnough,
    });
    // Gaps are listed as their pages are converted, which is to be the order in which a reader comes to them.
    if (corpus.rendered) for (const path of reached.pages) byPath.get(path)?.markdown();
    return reached;
  };
  const reach = { llms: walk(["llms", "markdown"], "/llms.txt"), html: walk(["html"], "/") };
  const unreachable = (page: Page): string[] => [
    ...(reach.llms.pages.has(page.path) ? [] : [`${page.path} cannot be reached from /llms.txt`]),
    ...(reach.html.pages.has(page.path) ? [] : [`${page.path} cannot be reached by HTML links`]),
  ];

  const traced = outcomes.map(({ task, id, title, hard, ...needs }) => ({
    task,
    id,
    title,
    hard,
    ...traceNeeds(needs, corpus, unreachable),
  }));
  const { links, gaps } = corpus.conversionReport();
  const isFault = (gap: Gap): boolean => strict && (gap.kind === "link" || gap.kind === "broken");
  const ofErrors = errors.map((known) => ({ error: known.error, ...traceNeeds(known, corpus, unreachable) }));
  const listed = new Set(eachOnce ? [...traced, ...ofErrors].flatMap(({ problems }) => problems) : []);
  const elsewhere = [
    ...pages.flatMap(unreachable).filter((each) => !listed.has(each)),
    ...reach.html.brokenAnchors,
  ];
  const problems = new Set([
    ...traced.flatMap(({ task, id, problems }) =>
      problems.map((problem) => `Outcome ${id}${task === undefined ? "" : ` of ${task}`}: ${problem}`),
    ),
    ...ofErrors.flatMap(({ error, problems }) => problems.map((problem) => `Error ${error}: ${problem}`)),
    ...(strict ? elsewhere : []),
    ...gaps.filter(isFault).map(({ source, target }) => `${source} links to ${target}, which does not exist`),
  ]);
  const lost = gaps
    .filter(({ kind }) => kind === "link" || kind === "broken")
    .reduce((sum, { times = 1 }) => sum + times, 0);
  return {
    format: 1,
    scenario,
    passed: problems.size === 0,
    outcomes: traced,
    pages: pages.map(({ path, source }) => ({
      path,
      source,
      fromLlms: reach.llms.pages.has(path),
      fromHtml: reach.html.pages.has(path),
    })),
    links: { total: links, resolved: links - lost },
    problems: [...problems],
    gaps: [...gaps.filter((gap) => !isFault(gap)), ...lossesOf(corpus.pages)],
  };
}

function traceNeeds(
  needs: Pick<Outcome, "pages" | "facts">,
  corpus: Corpus,
  unreachable: (page: Page) => string[],
): Omit<TracedOutcome, "id" | "title" | "hard"> {
  const problems: string[] = [];
  const served = (name: string): Page[] => {
    const page = findPage(corpus, name);
    problems.push(...(page ? unreachable(page) : [`the page ${name} is not served`]));
    return page ? [page] : [];
  };
  const pages = needs.pages.flatMap(served);
  const facts = needs.facts.map((fact) => {
    const { text, page: named } = typeof fact === "string" ? { text: fact, page: undefined } : fact;
    const holder = (named === undefined ? pages : served(named)).find((page) => carries(page, text));
    if (!holder) problems.push(`"${text}" is not on ${named ?? needs.pages.join(" or ")}`);
    return { text, page: holder?.path ?? null };
  });
  return {
    passed: problems.length === 0,
    pages: pages.map(({ path }) => path),
    facts,
    problems: [...new Set(problems)],
  };
}
