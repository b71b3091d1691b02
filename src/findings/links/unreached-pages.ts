import type { CheckResult } from "../../record/formats/audit.ts";
import type { Finding } from "../../record/formats/finding.ts";
import type { LinkUnchecked } from "../../record/formats/link-evidence.ts";
import type { Surface } from "../../record/formats/mode.ts";
import type { Corpus, Page } from "../../serve/docs/corpus.ts";
import { findPage } from "../../serve/docs/find-page.ts";
import { SANDBOX_ORIGIN } from "../../serve/docs/hosts.ts";
import { reachFrom } from "../../serve/docs/reach.ts";
import { docsSurfaces } from "../../serve/docs/surfaces.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import { checkResult, type Judged } from "../check-result.ts";
import { pagePlace } from "../place.ts";

/** The pages that no link or navigation leads to. A team may hide a page on purpose, so most are only leads. */
export function unreachedPages(scenario: LoadedScenario): CheckResult<LinkUnchecked> {
  const { corpus, tasks, errors, strict, rehost } = scenario;
  const outcomes = tasks.flatMap((task) => task.outcomes);
  const pages = corpus.pages.filter(({ source }) => source !== null);
  const needed = new Set(
    [...outcomes, ...errors].flatMap((each) => each.pages.map((name) => findPage(corpus, name))),
  );
  const listed = new Set(corpus.rendered ? corpus.listed : []);
  const notFrom = (sought: Page[], docs: Corpus, surfaces: Surface[], start: string): Page[] => {
    if (sought.length === 0) return sought;
    const localise = (text: string): string => rehost(text, SANDBOX_ORIGIN);
    const reached = reachFrom(docsSurfaces(docs, new Set(surfaces)), start, {
      localise,
      checkAnchors: false,
    });
    return sought.filter(({ path }) => !reached.pages.has(path));
  };
  const sought = pages.filter((page) => !listed.has(page) && (!page.hidden || needed.has(page)));
  // The index that pdesk makes of a source folder is its navigation, and Markdown is quicker to walk than HTML.
  const unreached = new Set(
    corpus.rendered
      ? notFrom(sought, { ...corpus, llms: undefined }, ["llms", "markdown"], "/llms.txt")
      : notFrom(sought, corpus, ["html"], "/"),
  );

  const findingOn = (page: Page): Finding => ({
    ...pagePlace({ source: corpus.rendered ? page.source : null, pages: [page.path] }),
    kind: "unreachable",
    status: strict || needed.has(page) ? "confirmed" : "lead",
    wrong: null,
    instead: null,
    evidence: [{ by: "link", code: "unreached", needed: needed.has(page) }],
  });
  return checkResult(
    pages.map((page): Judged<LinkUnchecked> => {
      if (unreached.has(page)) return [findingOn(page)];
      return corpus.listsAll && !strict ? "unknown_navigation" : [];
    }),
  );
}
