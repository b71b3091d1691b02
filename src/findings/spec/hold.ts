import type { DescribedApi, DocsText } from "../../record/formats/docs-text.ts";
import type { Finding } from "../../record/formats/finding.ts";
import type { SpecUnchecked } from "../../record/formats/spec-evidence.ts";
import type { Operation } from "../../serve/docs/openapi/spec.ts";
import { codeBlocksOf } from "../code-blocks.ts";
import { linesOf, placeAt } from "../place.ts";
import { type DocRequest, isTooLong, requestsIn } from "../requests/requests.ts";
import { fieldNameMismatches } from "./field-names.ts";
import { jsonMismatches, jsonSamplesIn } from "./json-samples.ts";
import { type KnownNames, knownNames } from "./known-names.ts";
import { type MethodFinder, methodFinder } from "./method-names.ts";
import { doubted, type Mismatch } from "./mismatch.ts";
import { isHistory, isOnPurpose } from "./on-purpose.ts";
import { bodySchemaOf, CREDENTIAL, operationMismatches } from "./operation.ts";
import type { Mention, Page } from "./page.ts";
import { pathMismatch } from "./paths.ts";
import {
  isNamedForApi,
  matchOf,
  type Route,
  type Routes,
  routesOf,
  type Target,
  targetOf,
} from "./routes.ts";

export interface SpecResult {
  findings: Finding[];
  /** How many requests and samples of JSON were held against the file. */
  checked: number;
  unchecked: { code: SpecUnchecked; count: number }[];
}

/** What came of one request or sample: how it disagrees, or why that cannot be said. */
type Judged = readonly Mismatch[] | SpecUnchecked;

interface Described extends DescribedApi {
  routes: Routes;
  names: KnownNames;
  findMethod: MethodFinder;
}

const MOST_ON_A_PAGE = 2_000;
const MOST_FINDINGS_ON_A_PAGE = 200;
/** Mintlify's front matter, where it names one of several files. */
const OTHER_FILE = /^openapi: *\S+\.(?:json|ya?ml) /;

const described = new WeakMap<DescribedApi, Described>();

function describe(api: DescribedApi): Described {
  const routes = routesOf(api);
  const names = knownNames(api.spec, routes.operations);
  return { ...api, routes, names, findMethod: methodFinder(routes.operations, names, api.isMock) };
}

/** Holds the requests of the docs against the OpenAPI file. What it finds on a page does not depend on the others. */
export function holdAgainstSpec(texts: readonly DocsText[], given: DescribedApi): SpecResult {
  const api = described.getOrInsertComputed(given, describe);
  const findings: Finding[] = [];
  const unchecked = new Map<SpecUnchecked, number>();
  const skip = (code: SpecUnchecked, count: number): void => {
    if (count > 0) unchecked.set(code, (unchecked.get(code) ?? 0) + count);
  };
  let checked = 0;

  for (const docs of texts.filter(({ generated }) => !generated)) {
    const [requests, samples] = [requestsIn(docs), jsonSamplesIn(docs)];
    const count = requests.filter(({ verb }) => verb !== null).length + samples.length;
    const refusal = isHistory(docs)
      ? "history"
      : requests.length + samples.length > MOST_ON_A_PAGE
        ? "over_limit"
        : null;
    if (refusal) {
      skip(refusal, count);
      continue;
    }
    const { judged, mentions } = judgeRequests(docs, requests, api);
    const page: Page = { docs, spec: api.spec, names: api.names, mentions };
    const all = [...judged, ...samples.map((sample) => jsonMismatches(sample, page))];
    for (const each of all) {
      if (typeof each === "string") skip(each, 1);
      else checked++;
    }
    const mismatches = [
      ...all.filter((each) => typeof each !== "string").flat(),
      ...fieldNameMismatches(page),
    ];
    const distinct = withoutRepeats(mismatches);
    skip(
      "over_limit",
      codeBlocksOf(docs).filter(isTooLong).length + Math.max(0, distinct.length - MOST_FINDINGS_ON_A_PAGE),
    );
    findings.push(...distinct.slice(0, MOST_FINDINGS_ON_A_PAGE).map((each) => findingOf(docs, each, api)));
  }
  return { findings, checked, unchecked: Array.from(unchecked, ([code, count]) => ({ code, count })) };
}

function judgeRequests(
  docs: DocsText,
  requests: readonly DocRequest[],
  api: Described,
): { judged: Judged[]; mentions: Mention[] } {
  const { spec, routes, isMock } = api;
  const located = requests.map((request) => {
    const target = targetOf(request, routes);
    const isOurs = request.written !== "name" && target.host !== "other";
    return { request, target, match: isOurs ? matchOf(target, request.verb, routes) : undefined };
  });
  const matched = located.flatMap(({ match, ...rest }) =>
    match?.route ? { ...rest, route: match.route } : [],
  );
  // One request that can only be the API's shows what a variable, or a port of localhost, stands for on this page.
  const originOf = ({ request, target }: { request: DocRequest; target: Target }): string =>
    target.origin || request.written;
  const telling = located.filter(({ request, target, match }) =>
    match?.routes.some((route) => isTelling(request, target, route)),
  );
  const trusted = new Set(telling.map(originOf).filter((origin) => origin !== "prose"));

  const judged: Judged[] = [];
  const mentions: Mention[] = [];
  for (const { request, target, match } of located) {
    const { line, lastLine, verb, written, body } = request;
    const isBare = verb === null && written === "prose";
    const mention = (operation: Operation | undefined): number =>
      mentions.push({ line, lastLine, operation, isBare });
    if (written === "name") {
      const found = api.findMethod(request);
      if (found) judged.push("wrong" in found ? [found] : []);
      if (found && !("wrong" in found)) mention(found);
      continue;
    }

    const route = match?.route;
    const isTrusted =
      target.host === "ours" ||
      isNamedForApi(target, routes, written === "script") ||
      trusted.has(originOf({ request, target }));
    const isElsewhere =
      ((target.host === "doubtful" || written === "script") && !isTrusted) ||
      (!route && OTHER_FILE.test(linesOf(docs)[line - 1] ?? ""));
    if (route || !isBare) mention(route?.operation);
    let result: Judged;
    if (!match) result = "other_host";
    else if (route) {
      const found = operationMismatches({ spec, request, target, route, pages: docs.pages });
      const isUnread = body?.value.kind === "unknown";
      const isUndescribed = body !== undefined && bodySchemaOf(spec, route.operation) === undefined;
      result = found.length > 0 ? found : isUndescribed ? "no_schema" : isUnread ? "unknown_body" : [];
    } else if (verb === null && match.routes.length > 0) result = "unknown_url";
    else {
      const found = pathMismatch(request, target, match, { routes, isTrusted, others: matched, isMock });
      result = typeof found === "string" ? found : [found];
    }
    // A URL with no verb is most often no request at all, so it is not counted as one that was left out.
    if (typeof result !== "string") judged.push(doubted(result, isElsewhere ? "other_server" : undefined));
    else if (!isBare) judged.push(result);
  }
  return { judged, mentions };
}

/** A reader's own app may well have `/search` or `/api/chat`, and will hardly have `/v2/search`. */
function isTelling({ written, headers }: DocRequest, { host, steps }: Target, route: Route): boolean {
  const fixed = steps.filter(({ text }) => text !== "api" && route.steps.includes(text));
  const isSignedIn = headers.some(({ name }) => CREDENTIAL.test(name));
  return fixed.length >= 2 || (host === "unknown" && (written !== "script" || isSignedIn));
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
  const { line, instead, disagreement } = mismatch;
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
    evidence: [{ by: "spec", isMock, ...disagreement, ...(doubt && { doubt }) }],
  };
}
