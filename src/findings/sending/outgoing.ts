import { isWithin } from "../../serve/docs/paths.ts";
import type { DocRequest } from "../requests/doc-request.ts";
import { isPlaceholder } from "../requests/placeholders.ts";
import { matchOf, type Routes, targetOf } from "../spec/routes.ts";
import type { Outgoing } from "./test-server.ts";

export const CREDENTIAL = /^authorization$|key$|token$/i;
/** pdesk sets these itself. A page's own would name another host, or make the answer unreadable. */
const NOT_PASSED = /^(host|content-length|accept-encoding|transfer-encoding|connection|expect|upgrade)$/i;
const VARIABLE = /\$\{(\w+)\}|\{\{?(\w+)\}\}?|<([\w -]+)>/g;
const SENDABLE_HEADER = /^[\w!#$%&'*+.^`|~-]+:[ -~]*$/;

export interface ApiPaths {
  routes: Routes;
  basePath: string;
  /** Other prefixes that the scenario gives the API. */
  paths: readonly string[];
}

/** The path that a request has in production, with its query, or why it cannot be sent. */
export function productionPath(
  request: DocRequest,
  { routes, basePath, paths }: ApiPaths,
): { path: string; isDescribed: boolean } | "not_whole" | "elsewhere" {
  const target = targetOf(request, routes);
  const { route } = matchOf(target, request.verb, routes);
  const hasSpec = routes.operations.length > 0;
  if (target.host === "other" || (target.host === "doubtful" && hasSpec && !route)) return "elsewhere";
  if (!request.whole || (request.body && /^(GET|HEAD)$/.test(request.verb ?? ""))) return "not_whole";

  const written = request.url.slice(target.origin.length);
  const isInApi = (path: string): boolean =>
    [basePath, ...paths].some((prefix) => isWithin(path.replace(/\?.*/s, ""), prefix.replace(/\/$/, "")));
  // A variable for the base URL may stand for the first steps of the path too.
  const hidden = route?.steps.slice(0, route.steps.length - target.steps.length) ?? [];
  if (hidden.some(isPlaceholder)) return "not_whole";
  const isBelowBase = !hasSpec && target.host === "unknown" && !isInApi(written);
  const start = isBelowBase ? basePath : hidden.map((step) => `/${step}`).join("");
  const url = URL.parse(`http://host.invalid${start}${written}`);
  return url?.host === "host.invalid" && isInApi(url.pathname)
    ? { path: url.pathname + url.search, isDescribed: route !== undefined }
    : "elsewhere";
}

/** The name of a variable, whether it is written `$API_KEY`, `<api_key>` or `{yourApiKey}`. */
export function variableKey(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^a-z\d]/g, "")
    .replace(/^your/, "");
}

/**
 * The request with real values in its headers. `known` has them by `variableKey`, and `key` is the account's only key,
 * which takes the place of any example. `isFilled` says that no header is left with a placeholder.
 */
export function outgoing(
  { verb, headers: given, body, written }: DocRequest,
  path: string,
  known: ReadonlyMap<string, string>,
  key: string | undefined,
): Outgoing & { isFilled: boolean } {
  const headers = new Headers();
  let isFilled = true;
  for (const { name, value } of given.filter((header) => !NOT_PASSED.test(header.name))) {
    const named = value.replace(
      VARIABLE,
      (whole, ...names) => known.get(variableKey(names.find(Boolean))) ?? whole,
    );
    const takesKey = key !== undefined && named === value && CREDENTIAL.test(name) && !/^basic /i.test(value);
    const filled = takesKey ? (/^[a-z-]+ (?=\S)/i.exec(value)?.[0] ?? "") + key : named;
    isFilled &&= filled !== value || name.toLowerCase() === "accept" || !value.split(" ").some(isPlaceholder);
    if (SENDABLE_HEADER.test(`${name}:${filled}`)) headers.append(name, filled);
    else isFilled = false;
  }
  // What each client sends when the page says nothing. An HTTP block often leaves the header out as understood.
  const implied = body?.format === "json" && written !== "curl" ? "json" : "x-www-form-urlencoded";
  if (body && !headers.has("content-type")) headers.set("content-type", `application/${implied}`);
  return { verb: verb ?? "GET", path, headers, body: body?.text ?? undefined, isFilled };
}
