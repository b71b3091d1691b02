import type { CheckResult } from "../../record/formats/audit.ts";
import type { DescribedApi, DocsText } from "../../record/formats/docs-text.ts";
import type { Finding } from "../../record/formats/finding.ts";
import type { SpecUnchecked } from "../../record/formats/spec-evidence.ts";
import { type CheckedItem, checkResult } from "../check-result.ts";
import { codeBlocksOf } from "../code-blocks.ts";
import { linesOf, placeAt } from "../place.ts";
import { isTooLong, requestsIn } from "../requests/requests.ts";
import { fieldNameMismatches, otherMentions } from "./field-names.ts";
import { jsonMismatches, jsonSamplesIn } from "./json-samples.ts";
import { type KnownNames, knownNames } from "./known-names.ts";
import { type MethodFinder, methodFinder } from "./method-names.ts";
import type { Mismatch } from "./mismatch.ts";
import { isHistory, isOnPurpose } from "./on-purpose.ts";
import type { Page } from "./page.ts";
import { judgeRequests } from "./page-requests.ts";
import { routesOf } from "./routes.ts";
import { areOpposed } from "./verbs.ts";

interface Lookups {
  names: KnownNames;
  findMethod: MethodFinder;
}

const MOST_ON_A_PAGE = 10_000;
const MOST_FINDINGS_ON_A_PAGE = 200;

const lookups = new WeakMap<DescribedApi, Lookups>();

/** Holds the requests of the docs against the OpenAPI file. What it finds on a page does not depend on the others. */
export function holdAgainstSpec(texts: readonly DocsText[], api: DescribedApi): CheckResult<SpecUnchecked> {
  const results = texts.filter(({ generated }) => !generated).map((docs) => holdText(docs, api));
  return {
    ...checkResult(results.flatMap(({ judged }) => judged)),
    findings: results.flatMap(({ findings }) => findings),
  };
}

function lookupsFor(api: DescribedApi): Lookups {
  const { operations } = routesOf(api);
  const names = knownNames(api.spec, operations);
  return { names, findMethod: methodFinder(operations, names, api.isMock) };
}

/** `judged` only counts: one finding may come of many requests, or of none. */
function holdText(
  docs: DocsText,
  api: DescribedApi,
): { findings: Finding[]; judged: CheckedItem<SpecUnchecked>[] } {
  const [requests, samples] = [requestsIn(docs), jsonSamplesIn(docs)];
  const isCrowded = requests.length + samples.length > MOST_ON_A_PAGE;
  if (isCrowded || isHistory(docs)) {
    const skipped = [...requests.filter(({ verb }) => verb !== null), ...samples];
    return { findings: [], judged: skipped.map(() => (isCrowded ? "over_limit" : "history")) };
  }

  const { names, findMethod } = lookups.getOrInsertComputed(api, lookupsFor);
  const { judged, mentions } = judgeRequests(docs, requests, api, findMethod);
  const page: Page = { docs, spec: api.spec, names, mentions };
  const held = [...judged, ...samples.map((sample) => jsonMismatches(sample, page))];
  const inSamples = held.filter((each) => typeof each !== "string").flat();
  const found = withoutRepeats([
    ...inSamples,
    ...otherMentions(inSamples.slice(0, MOST_FINDINGS_ON_A_PAGE), page),
    ...fieldNameMismatches(page),
  ]);
  const overLimit = [...codeBlocksOf(docs).filter(isTooLong), ...found.slice(MOST_FINDINGS_ON_A_PAGE)];
  return {
    findings: found.slice(0, MOST_FINDINGS_ON_A_PAGE).map((each) => findingOf(docs, each, api)),
    judged: [
      ...held.map((each) => (typeof each === "string" ? each : [])),
      ...overLimit.map(() => "over_limit" as const),
    ],
  };
}

/** A variable or a function brings one line into many requests. The firmest of its findings is kept. */
function withoutRepeats(mismatches: readonly Mismatch[]): Mismatch[] {
  const keyOf = ({ line, wrong, disagreement }: Mismatch): string =>
    `${line} ${wrong ?? ("name" in disagreement ? disagreement.name : disagreement.code)}`;
  return [...Map.groupBy(mismatches, keyOf).values()].flatMap(
    (same) => same.find(({ doubt }) => !doubt) ?? same.slice(0, 1),
  );
}

function findingOf(docs: DocsText, mismatch: Mismatch, { isMock }: DescribedApi): Finding {
  const { line, disagreement, hint } = mismatch;
  const isOperation = disagreement.code === "no_method" || disagreement.code === "no_path";
  const instead =
    isOperation && areOpposed(mismatch.wrong ?? "", mismatch.instead ?? "") ? null : mismatch.instead;
  const written = linesOf(docs)[line - 1] ?? "";
  // A script writes its verb in lower case, and an escape may hide a word altogether.
  const wrong =
    [mismatch.wrong, mismatch.wrong?.toLowerCase()].find((word) => word && written.includes(word)) ?? null;
  const isSettled = isMock && mismatch.doubt === "letter_case";
  const doubt = isOnPurpose(docs, line, wrong) ? "on_purpose" : isSettled ? undefined : mismatch.doubt;
  return {
    ...placeAt(docs, line, wrong),
    kind: disagreement.code === "missing" ? "missing" : "wrong",
    status: doubt ? "lead" : "confirmed",
    wrong,
    instead: wrong !== null && wrong !== mismatch.wrong ? (instead?.toLowerCase() ?? null) : instead,
    evidence: [{ by: "spec", isMock, ...disagreement, ...(doubt && { doubt }), ...(hint && { hint }) }],
  };
}
