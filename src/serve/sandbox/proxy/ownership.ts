import { isPassive, isWithin, plainSpelling, surfaceNamedBy } from "../../docs/paths.ts";
import { readsAsDocs } from "../path-reading.ts";
import { isReading, type Visit } from "../visit.ts";
import type { OperationIndex } from "./operations.ts";

const CREDENTIAL_HEADER = /^authorization$|api-?key|token$|secret/;
const API_SHAPED = /^\/(api|rest|graphql|v\d+)\/|\/[^/]*\d[^/]*\/?$/;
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
  if ((rest !== undefined && index.hasPath(rest)) || isListed(layout, path)) return "declared";
  if (surface === "mcp" || plainSpelling(path) === "/sse") return "docs";
  if (mount === "" && docsRoot !== "" && isWithin(path, docsRoot)) return "docs";
  if (!reading) return "api";

  const keyed = [...headers.keys()].some((name) => CREDENTIAL_HEADER.test(name));
  // With a key, /files/README.md is a file of the API's. /README.md is still the server's own.
  if (surface === "markdown" && (!keyed || (rest ?? path).lastIndexOf("/") < 1)) return "docs";
  if (keyed) return "api";
  if (readsAsDocs(path)) return "docs";
  if (mount !== "" || SIGN_IN.test(path) || index.sharesFirstSegment(rest ?? path)) return "api";
  const accept = headers.get("accept") ?? "";
  if (/^text\/(html|markdown)/.test(accept)) return "unclear";
  if (basePath !== "" ? rest !== undefined : !described && API_SHAPED.test(path)) return "api";
  if (/^application\/([\w.-]+\+)?json(;[^,]*)?$/.test(accept)) return "api";
  return isPassive(path) || path.startsWith("/.well-known/") ? "docs" : "unclear";
}
