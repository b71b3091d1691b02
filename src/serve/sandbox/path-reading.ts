import { readsAsKey } from "../../system/secrets/find.ts";
import { maskKnown } from "../../system/secrets/known.ts";
import { maskNamed } from "../../system/secrets/masker.ts";
import { plainSpelling, surfaceNamedBy } from "../docs/paths.ts";
import { readsAsName } from "./shape/names.ts";

const DOCS_WORD =
  /(^|\/)(docs?|documentation|(api-?)?(docs|reference)|guides?|tutorials?|quick-?start|getting-started|introduction|readme|help|redoc|rapidoc|scalar|swagger[\w.-]*|openapi|sitemap\.xml|robots\.txt|index\.html)(\.html)?(\/|$)|^\/api$/;
const VERSION = /^(v\d{1,2}[a-z\d.]{0,7}|\d{4}-\d\d(-\d\d)?|\d\.\d|oauth2)$/;
export const MOST_SEGMENTS = 12;

/** Whether a path reads as a guess at where the docs are. */
export function readsAsDocs(path: string): boolean {
  return surfaceNamedBy(path) !== undefined || DOCS_WORD.test(plainSpelling(path));
}

/** The name of a request that is no known operation. */
export function describeUnknown(verb: string, path: string): string {
  return `${verb} ${withoutValues(path)}`;
}

/** A path with `{id}` for each segment that could be a number, an id, an address or a key. */
export function withoutValues(path: string): string {
  const isFixed = (segment: string): boolean =>
    segment === "" ||
    VERSION.test(segment) ||
    (!/\d/.test(segment) && readsAsName(segment.replace(/^\./, "")) && !readsAsKey(segment));
  return path
    .split("/", MOST_SEGMENTS)
    .map((segment) => (isFixed(segment) ? segment : "{id}"))
    .join("/");
}

/** For a path that is no page: some APIs take their key in the path, and a wrong call must not put it in the log. */
export function withoutKeys(path: string): string {
  return path.replace(/[^/]+/g, (segment) =>
    readsAsKey(maskKnown(segment)) ? maskNamed("key") : maskKnown(segment),
  );
}
