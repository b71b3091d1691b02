import { readsAsKey } from "../../system/secrets/find.ts";
import { maskKnown } from "../../system/secrets/known.ts";
import { maskNamed } from "../../system/secrets/masker.ts";
import { plainSpelling, surfaceNamedBy } from "../docs/paths.ts";

const DOCS_WORD =
  /(^|\/)(docs?|documentation|(api-?)?(docs|reference)|guides?|tutorials?|quick-?start|getting-started|introduction|readme|help|redoc|rapidoc|scalar|swagger[\w.-]*|openapi|sitemap\.xml|robots\.txt|index\.html)(\.html)?(\/|$)|^\/api$/;
const WORD = /^([a-z][a-z_.-]{0,31}|[A-Za-z]{1,15}|v\d{1,2}[a-z\d.]{0,7}|\d{4}-\d\d(-\d\d)?|oauth2|)$/;
const MOST_SEGMENTS = 12;

/** Whether a path reads as a guess at where the docs are. */
export function readsAsDocs(path: string): boolean {
  return surfaceNamedBy(path) !== undefined || DOCS_WORD.test(plainSpelling(path));
}

/** The name of a request that is no known operation. Segments that could be an id or a key are left out. */
export function describeUnknown(verb: string, path: string): string {
  const segments = path.split("/").slice(0, MOST_SEGMENTS);
  return `${verb} ${segments.map((segment) => (WORD.test(segment) && !readsAsKey(segment) ? segment : "{id}")).join("/")}`;
}

/** For a path that is no page: some APIs take their key in the path, and a wrong call must not put it in the log. */
export function withoutKeys(path: string): string {
  return path.replace(/[^/]+/g, (segment) =>
    readsAsKey(maskKnown(segment)) ? maskNamed("key") : maskKnown(segment),
  );
}
