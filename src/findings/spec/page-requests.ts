import type { DescribedApi, DocsText } from "../../record/formats/docs-text.ts";
import type { Operation } from "../../serve/docs/openapi/spec.ts";
import { isWithin } from "../../serve/docs/paths.ts";
import { linesOf } from "../place.ts";
import type { DocRequest } from "../requests/doc-request.ts";
import type { MethodFinder } from "./method-names.ts";
import { doubted, type Held } from "./mismatch.ts";
import { bodySchemaOf, CREDENTIAL, operationMismatches } from "./operation.ts";
import type { Mention } from "./page.ts";
import { pathMismatch } from "./paths.ts";
import { isNamedForApi, matchOf, type Route, routesOf, type Target, targetOf } from "./routes.ts";

/** Mintlify's front matter, where it names one of several files. */
const OTHER_FILE = /^openapi: *\S+\.(?:json|ya?ml) /;

/** Judges the requests of one text together, as they tell which of them are the API's, and lists the operations named. */
export function judgeRequests(
  docs: DocsText,
  requests: readonly DocRequest[],
  api: DescribedApi,
  findMethod: MethodFinder,
): { judged: Held[]; mentions: Mention[] } {
  const { spec, isMock, otherPaths = [] } = api;
  const routes = routesOf(api);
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

  const judged: Held[] = [];
  const mentions: Mention[] = [];
  for (const { request, target, match } of located) {
    const { line, lastLine, verb, written, body } = request;
    const isBare = verb === null && written === "prose";
    const mention = (operation: Operation | undefined): number =>
      mentions.push({ line, lastLine, operation, isBare });
    if (written === "name") {
      const found = findMethod(request);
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
    let result: Held;
    if (!match) result = "other_host";
    else if (route) {
      const found = operationMismatches({ spec, request, target, route, pages: docs.pages });
      const isUnread = body?.value.kind === "unknown";
      const isUndescribed = body !== undefined && bodySchemaOf(spec, route.operation) === undefined;
      result = found.length > 0 ? found : isUndescribed ? "no_schema" : isUnread ? "unknown_body" : [];
    } else if (verb === null && match.routes.length > 0) result = "unknown_url";
    else if (otherPaths.some((path) => isWithin(`/${target.steps.map(({ text }) => text).join("/")}`, path)))
      result = "outside_spec";
    else {
      const found = pathMismatch(request, target, match, {
        docs,
        routes,
        isTrusted,
        others: matched,
        isMock,
      });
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
