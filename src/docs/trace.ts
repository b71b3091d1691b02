import type { Surface } from "../formats/mode.ts";
import type { Outcome } from "../formats/scenario.ts";
import type { Gap, TracedOutcome, TraceResult } from "../formats/trace.ts";
import type { Corpus, Page } from "./corpus.ts";
import { findPage } from "./find-page.ts";
import { textOfHtml } from "./html-reading.ts";
import { reachFrom } from "./reach.ts";
import { safeHtml } from "./source/safe-html.ts";
import { docsSurfaces } from "./surfaces.ts";

interface TraceRequest {
  scenario: string;
  corpus: Corpus;
  outcomes: readonly Outcome[];
  /** Whether every page must be reachable and every link must hold. */
  strict: boolean;
  /** Makes a production URL of the docs a path in the sandbox. */
  localise(text: string): string;
}

/** Checks, through the same code that answers an agent, that the docs can carry each outcome. */
export function traceDocs({ scenario, corpus, outcomes, strict, localise }: TraceRequest): TraceResult {
  const walk = (surfaces: Surface[], start: string): ReturnType<typeof reachFrom> =>
    reachFrom(docsSurfaces(corpus, new Set(surfaces)), start, {
      localise,
      checkAnchors: strict && corpus.rendered,
    });
  const reach = { llms: walk(["llms", "markdown"], "/llms.txt"), html: walk(["html"], "/") };
  const unreachable = (page: Page): string[] => [
    ...(reach.llms.pages.has(page.path) ? [] : [`${page.path} cannot be reached from /llms.txt`]),
    ...(reach.html.pages.has(page.path) ? [] : [`${page.path} cannot be reached by HTML links`]),
  ];

  const traced = outcomes.map((outcome) => traceOutcome(outcome, corpus, unreachable));
  const pages = corpus.pages.filter((page) => !page.supplement);
  const { links, gaps } = corpus.audit();
  const isFault = (gap: Gap): boolean => strict && (gap.kind === "link" || gap.kind === "broken");
  const elsewhere = [...pages.flatMap(unreachable), ...reach.html.brokenAnchors];
  const problems = new Set([
    ...traced.flatMap(({ id, problems }) => problems.map((problem) => `Outcome ${id}: ${problem}`)),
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
    gaps: gaps.filter((gap) => !isFault(gap)),
  };
}

function traceOutcome(
  outcome: Outcome,
  corpus: Corpus,
  unreachable: (page: Page) => string[],
): TracedOutcome {
  const problems: string[] = [];
  const served = (name: string): Page[] => {
    const page = findPage(corpus, name);
    problems.push(...(page ? unreachable(page) : [`the page ${name} is not served`]));
    return page ? [page] : [];
  };
  const pages = outcome.pages.flatMap(served);
  const facts = outcome.facts.map((fact) => {
    const { text, page: named } = typeof fact === "string" ? { text: fact, page: undefined } : fact;
    const holder = (named === undefined ? pages : served(named)).find((page) => carries(page, text));
    if (!holder) problems.push(`"${text}" is not on ${named ?? outcome.pages.join(" or ")}`);
    return { text, page: holder?.path ?? null };
  });
  const { id, title, hard } = outcome;
  return {
    id,
    title,
    hard,
    passed: problems.length === 0,
    pages: pages.map(({ path }) => path),
    facts,
    problems: [...new Set(problems)],
  };
}

/** A fact must be there for a reader of either form. Letter case, spacing, quotes and emphasis do not matter. */
export function carries(page: Page, fact: string): boolean {
  const words = (text: string): string =>
    text
      .normalize("NFC")
      .toLowerCase()
      .replace(/[`*\u200B]/g, "")
      .replace(/[‘’]/g, "'")
      .replace(/[“”]/g, '"')
      .replace(/\s+/g, " ")
      .trim();
  const wanted = words(fact);
  return (
    wanted !== "" &&
    [page.html(), safeHtml(page.markdown())].every((html) => words(textOfHtml(html)).includes(wanted))
  );
}
