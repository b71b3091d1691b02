import { relative } from "node:path";
import type {
  Audit,
  CheckCounts,
  CheckName,
  CheckResult,
  UncheckedReasons,
} from "../record/formats/audit.ts";
import { type DocsText, joinedByFile } from "../record/formats/docs-text.ts";
import { textsOfPage } from "../serve/docs/written-text.ts";
import type { LoadedScenario } from "../serve/scenario/load.ts";
import { once } from "../system/once.ts";
import { readTextFile } from "../system/text/text-file.ts";
import { missingFacts } from "./declared-facts.ts";
import { brokenAnchors } from "./links/anchors.ts";
import { deadLinks } from "./links/dead-links.ts";
import { linkPlaces } from "./links/link-places.ts";
import { unreachedPages } from "./links/unreached-pages.ts";
import { mergeFindings } from "./merge.ts";

export interface AuditOptions {
  /** In place of the scenario's `docs.sdks`. */
  sdks?: readonly string[];
}

type CheckResults = { [Name in CheckName]: CheckResult<UncheckedReasons[Name]> };

/** What is wrong in a scenario's docs, as far as that shows with no agent. */
export async function auditDocs(scenario: LoadedScenario, _options: AuditOptions = {}): Promise<Audit> {
  const { corpus, strict } = scenario;
  const pages = [...new Set([...corpus.listed, ...corpus.pages])].filter(({ source }) => source !== null);
  const texts = joinedByFile(pages.flatMap(textsOfPage));
  const links = [...corpus.links()];
  const placesOf = linkPlaces(
    texts,
    once(() => machineTexts(scenario)),
  );

  // Findings that are equally firm keep this order, in which a wrong call comes before a wrong link.
  const results: CheckResults = {
    requests: { findings: [], checked: 0, unchecked: [] },
    sdk: { findings: [], checked: 0, unchecked: [] },
    facts: missingFacts(scenario, texts),
    links: deadLinks(corpus, links, placesOf, strict),
    anchors: brokenAnchors(corpus, links, placesOf),
    pages: unreachedPages(scenario),
  };
  return {
    findings: mergeFindings(Object.values(results).flatMap(({ findings }) => findings)),
    pages: pages.length,
    copiedAt: corpus.copiedAt ?? null,
    checks: Object.entries(results).map(
      ([check, { checked, unchecked }]) => ({ check, checked, unchecked }) as CheckCounts,
    ),
  };
}

/** The llms.txt and the OpenAPI file of a source folder, whose links are the docs' too. */
function machineTexts({ docs: { folder, llms, openapi } }: LoadedScenario): DocsText[] {
  return [llms, openapi].flatMap((path) =>
    path && folder
      ? {
          source: relative(folder, path).replaceAll("\\", "/"),
          pages: [],
          text: readTextFile(path, "the file", 50),
        }
      : [],
  );
}
