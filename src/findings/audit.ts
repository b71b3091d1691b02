import { join, relative } from "node:path";
import type {
  Audit,
  CheckCounts,
  CheckName,
  CheckResult,
  UncheckedReasons,
} from "../record/formats/audit.ts";
import { type DocsText, joinedByFile } from "../record/formats/docs-text.ts";
import { isPartial } from "../serve/docs/losses.ts";
import { textsOfPage } from "../serve/docs/written-text.ts";
import { copyOnce } from "../serve/sandbox/proxy/upstream-command.ts";
import type { LoadedScenario } from "../serve/scenario/load.ts";
import { once } from "../system/once.ts";
import { scratchFolder } from "../system/process/scratch-folder.ts";
import { readTextFile } from "../system/text/text-file.ts";
import { missingFacts } from "./declared-facts.ts";
import { brokenAnchors } from "./links/anchors.ts";
import { deadLinks } from "./links/dead-links.ts";
import { linkPlaces } from "./links/link-places.ts";
import { unreachedPages } from "./links/unreached-pages.ts";
import { mergeFindings } from "./merge.ts";
import { supported } from "./partial-pages.ts";
import { requestsIn } from "./requests/requests.ts";
import { holdAgainstSdks } from "./sdk/hold.ts";
import { type Sending, sendRequests } from "./sending/send-requests.ts";
import { skillLinks, skillsAndInstructionsOf } from "./skill-texts.ts";
import { holdAgainstSpec } from "./spec/hold.ts";

export interface AuditOptions {
  /** In place of the scenario's `docs.sdks`. */
  sdks?: readonly string[];
  /** Where the docs' requests may be sent. Default: `own`. */
  send?: Sending;
  signal?: AbortSignal;
}

type CheckResults = { [Name in CheckName]: CheckResult<UncheckedReasons[Name]> };

/** What is wrong in a scenario's docs, as far as that shows with no agent. */
export async function auditDocs(scenario: LoadedScenario, options: AuditOptions = {}): Promise<Audit> {
  const { send = "own", signal = new AbortController().signal } = options;
  const { corpus, strict } = scenario;
  const pages = [...new Set([...corpus.listed, ...corpus.pages])].filter(({ source }) => source !== null);
  const forAgents = skillsAndInstructionsOf(scenario);
  const texts = joinedByFile([...pages.flatMap(textsOfPage), ...forAgents.texts]);
  const links = [...corpus.links()];
  const placesOf = linkPlaces(
    texts,
    once(() => machineTexts(scenario)),
  );
  const sdks = options.sdks?.length
    ? { names: options.sdks, folder: "." }
    : { names: scenario.docs.sdks ?? [], folder: scenario.source.folder };
  // The checkers read an SDK from the disk, and that of a built-in scenario lies inside the binary.
  const isEmbedded = scenario.source.builtIn && sdks.names === scenario.docs.sdks;
  await using spare = isEmbedded ? scratchFolder() : undefined;
  if (spare) sdks.folder = copyOnce(sdks.folder, join(spare.path, "scenario"));

  const requests = scenario.describedApi
    ? holdAgainstSpec(texts, scenario.describedApi)
    : noneChecked("no_openapi", texts.flatMap(requestsIn).filter(({ verb }) => verb !== null).length);
  const sdk = await holdAgainstSdks(texts, sdks.names, { folder: sdks.folder, signal });
  const sent = await sendRequests(scenario, texts, requests.findings, { send, signal });

  // Findings that are equally firm keep this order, in which a wrong call comes before a wrong link.
  const results: CheckResults = {
    requests: { ...requests, findings: sent.disagreements },
    sent,
    sdk,
    facts: missingFacts(scenario, texts),
    links: deadLinks(corpus, [...links, ...skillLinks(scenario, forAgents)], placesOf, strict),
    anchors: brokenAnchors(corpus, links, placesOf),
    pages: unreachedPages(scenario, links, texts),
  };
  const byPath = Map.groupBy(corpus.pages, ({ path }) => path);
  const partial = { has: (path: string): boolean => byPath.get(path)?.some(isPartial) === true };
  const found = Object.values(results).flatMap(({ findings }) => findings);
  return {
    findings: mergeFindings(supported(found, partial)),
    pages: pages.length,
    copiedAt: corpus.copiedAt ?? null,
    checks: Object.entries(results).map(
      ([check, { checked, unchecked }]) => ({ check, checked, unchecked }) as CheckCounts,
    ),
  };
}

function noneChecked<const Reason extends string>(code: Reason, count: number): CheckResult<Reason> {
  return { findings: [], checked: 0, unchecked: [{ code, count }] };
}

/** The llms.txt and the OpenAPI files of a source folder, whose links are the docs' too. */
function machineTexts({ docs: { folder, llms }, specFiles }: LoadedScenario): DocsText[] {
  const files = [...(llms ? [{ path: llms, text: readTextFile(llms, "the file", 50) }] : []), ...specFiles];
  return files.flatMap(({ path, text }) =>
    folder ? { source: relative(folder, path).replaceAll("\\", "/"), pages: [], text } : [],
  );
}
