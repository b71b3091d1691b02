import type { CheckResult } from "../../record/formats/audit.ts";
import type { DocsText } from "../../record/formats/docs-text.ts";
import type { Finding } from "../../record/formats/finding.ts";
import type { LinkUnchecked } from "../../record/formats/link-evidence.ts";
import type { Corpus, DocsLink, Page } from "../../serve/docs/corpus.ts";
import { findPage } from "../../serve/docs/find-page.ts";
import { SANDBOX_ORIGIN } from "../../serve/docs/hosts.ts";
import { decodePath, encodePath } from "../../serve/docs/paths.ts";
import { reachFrom } from "../../serve/docs/reach.ts";
import { docsSurfaces, type Surfaces } from "../../serve/docs/surfaces.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import { type CheckedItem, checkResult } from "../check-result.ts";
import { pagePlace } from "../place.ts";

/** The pages that no link or navigation leads to. A team may hide a page on purpose, so most are only leads. */
export function unreachedPages(
  scenario: LoadedScenario,
  links: readonly DocsLink[],
  texts: readonly DocsText[],
): CheckResult<LinkUnchecked> {
  const { corpus, tasks, errors, strict, rehost } = scenario;
  const outcomes = tasks.flatMap((task) => task.outcomes);
  const pages = corpus.pages.filter(({ source }) => source !== null);
  const needed = new Set(
    [...outcomes, ...errors].flatMap((each) => each.pages.map((name) => findPage(corpus, name))),
  );
  const localise = (text: string): string => rehost(text, SANDBOX_ORIGIN);
  const reached = corpus.rendered
    ? reachedInSource(corpus, links, localise)
    : reachFrom(docsSurfaces(corpus, new Set(["html"])), "/", { localise, checkAnchors: false }).pages;

  // A page that another one includes is read there.
  const included = new Set(
    texts.flatMap((text) => (text.pages.some((path) => reached.has(path)) ? text.source : [])),
  );
  const isLost = (page: Page): boolean => !reached.has(page.path) && !included.has(page.source);

  const findingOn = (page: Page): Finding => ({
    ...pagePlace({ source: corpus.rendered ? page.source : null, pages: [page.path] }),
    kind: "unreachable",
    status: strict || needed.has(page) ? "confirmed" : "lead",
    wrong: null,
    instead: null,
    evidence: [{ by: "link", code: "unreached", needed: needed.has(page) }],
  });
  return checkResult(
    pages.map((page): CheckedItem<LinkUnchecked> => {
      if (isLost(page) && (!page.hidden || needed.has(page))) return [findingOn(page)];
      return corpus.listsAll && !strict ? "unknown_navigation" : [];
    }),
  );
}

/** The links of the listed pages are known already, so the walk begins where they lead and reads only the other pages. */
function reachedInSource(
  corpus: Corpus,
  links: readonly DocsLink[],
  localise: (text: string) => string,
): Set<string> {
  const listed = new Set(corpus.listed.map(({ path }) => path));
  const unlisted = new Set(corpus.pages.flatMap(({ path }) => (listed.has(path) ? [] : path)));
  const entrances = links.flatMap(({ from, path, end }) =>
    end === "found" && !unlisted.has(from) && !listed.has(path) ? encodePath(path) : [],
  );
  const all = docsSurfaces(corpus, new Set(["markdown"]));
  const others: Surfaces = (path, accept) =>
    listed.has(decodePath(path))
      ? { kind: "missing", format: "markdown", cause: "absent" }
      : all(path, accept);
  return listed.union(reachFrom(others, entrances, { localise, checkAnchors: false }).pages);
}
