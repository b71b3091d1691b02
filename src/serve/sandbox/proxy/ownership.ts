import { isPassive, isWithin, plainSpelling, surfaceNamedBy } from "../../docs/paths.ts";
import { MOST_SEGMENTS, readsAsDocs, withoutValues } from "../path-reading.ts";
import { isReading, type Visit } from "../visit.ts";
import type { OperationIndex } from "./operations.ts";

const CREDENTIAL_HEADER = /^authorization$|api-?key|token$|secret/;
const API_SHAPED = /^\/(api|rest|graphql|v\d+)\/|\/[^/]*\d[^/]*\/?$/;
const VERSIONED = /^\/(api|rest|graphql|v\d[\w.]*|\d{4}-\d\d[\d-]*)\//;
const ONLY_JSON = /^application\/([\w.-]+\+)?json(;[^,]*)?$/;
const SIGN_IN = /(^|\/)(oauth2?|authorize|login)(\/|$)/;

/**
 * Whose a request is, when the docs have nothing at its path. It depends on the request alone, never on earlier ones.
 * - `declared`: an operation's path, or one that the scenario lists.
 * - `api`: not declared, but surely meant as a call.
 * - `unclear`: the API's if the upstream serves it, and otherwise a guess at a docs page.
 * - `docs`: never passed on.
 */
export type PathOwner = "declared" | "api" | "unclear" | "docs";

export interface ApiLayout {
  index: OperationIndex;
  /** Whether the scenario says which paths the API has, in OpenAPI or as prefixes. */
  described: boolean;
  /** Each is "" or a path with no trailing slash. */
  basePath: string;
  mount: string;
  docsRoot: string;
  paths: readonly string[];
  /** The operations that have servers of their own, by the path of each such server. */
  otherBases: ReadonlyMap<string, OperationIndex>;
}

/** The layout that holds for one path: an operation with a server of its own has that server's base path. */
export function layoutAt(layout: ApiLayout, path: string): ApiLayout {
  for (const [basePath, index] of layout.otherBases)
    if (isWithin(path, basePath) && index.hasPath(path.slice(basePath.length)))
      return { ...layout, basePath, index };
  return layout;
}

export function belowBase({ basePath }: ApiLayout, path: string): string | undefined {
  return isWithin(path, basePath) ? path.slice(basePath.length) : undefined;
}

export function isListed({ paths }: ApiLayout, path: string): boolean {
  return paths.some((prefix) => isWithin(path, prefix.replace(/\/$/, "")));
}

/** `path` is below the mount. */
export function ownerOf(layout: ApiLayout, { verb, request: { headers } }: Visit, path: string): PathOwner {
  const { index, described, basePath, mount, docsRoot } = layout;
  const reading = isReading(verb);
  const surface = surfaceNamedBy(path);
  if (reading && (surface === "openapi" || surface === "llms")) return "docs";
  const rest = belowBase(layout, path);
  const isOperation = layoutAt(layout, path) !== layout || (rest !== undefined && index.hasPath(rest));
  if (isOperation || isListed(layout, path)) return "declared";
  if (surface === "mcp" || plainSpelling(path) === "/sse") return "docs";
  if (mount === "" && docsRoot !== "" && isWithin(path, docsRoot)) return "docs";
  if (!reading) return "api";

  const keyed = isKeyed(headers);
  // With a key, /files/README.md is a file of the API's. /README.md is still the server's own.
  if (surface === "markdown" && (!keyed || (rest ?? path).lastIndexOf("/") < 1)) return "docs";
  if (keyed) return "api";
  if (readsAsDocs(path)) return "docs";
  if (mount !== "" || SIGN_IN.test(path) || index.sharesFirstSegment(rest ?? path)) return "api";
  const accept = headers.get("accept") ?? "";
  if (/^text\/(html|markdown)/.test(accept)) return "unclear";
  if (basePath !== "" ? rest !== undefined : !described && API_SHAPED.test(path)) return "api";
  if (ONLY_JSON.test(accept)) return "api";
  return isPassive(path) || path.startsWith("/.well-known/") ? "docs" : "unclear";
}

/** Whether a request that was left to the docs, which have nothing for it, was meant as a call all the same. */
export function readsAsCall({ verb, path, request: { headers, body } }: Visit): boolean {
  if (surfaceNamedBy(path) === "mcp" || plainSpelling(path) === "/sse") return false;
  if (!isReading(verb) || body) return true;
  if (readsAsDocs(path)) return false;
  return isKeyed(headers) || VERSIONED.test(path) || ONLY_JSON.test(headers.get("accept") ?? "");
}

function isKeyed(headers: Headers): boolean {
  return [...headers.keys()].some((name) => CREDENTIAL_HEADER.test(name));
}

/**
 * A path below the mount as the docs would spell it, with no values. Under a wrong base path or before a wrong ending,
 * the longest part that fits a template is still spelled as that, since a value such as a user's name looks like any word.
 */
export function spelledPath(api: ApiLayout, verb: string, path: string): string {
  const layout = layoutAt(api, path);
  const { index, basePath } = layout;
  const slash = path.endsWith("/") ? "/" : "";
  const rest = belowBase(layout, path);
  const whole = rest === undefined ? undefined : index.template(verb, rest);
  if (whole !== undefined) return basePath + whole + slash;

  const segments = path.replace(/\/$/, "").split("/", MOST_SEGMENTS);
  const part = (from: number, to?: number): string => ["", ...segments.slice(from, to)].join("/");
  const before = (at: number): string =>
    rest === undefined || part(1, at).length < basePath.length
      ? withoutValues(part(1, at))
      : basePath + withoutValues(part(1, at).slice(basePath.length));
  for (let from = 1; from < segments.length; from++) {
    if (!index.sharesFirstSegment(part(from))) continue;
    for (let to = segments.length; to > from; to--) {
      const template = index.template(verb, part(from, to));
      if (template !== undefined) return before(from) + template + withoutValues(part(to)) + slash;
    }
  }
  return before(segments.length) + slash;
}
