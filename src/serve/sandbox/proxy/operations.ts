import type { Operation } from "../../docs/openapi/spec.ts";
import { decodePath } from "../../docs/paths.ts";

export interface OperationIndex {
  /** The id of the operation that a request is, given its path below the base path. */
  match(verb: string, path: string): string | undefined;
  /** The template that a path fits, with no trailing slash. That of an operation with this verb is preferred. */
  template(verb: string, path: string): string | undefined;
  /** Whether any operation has this path. */
  hasPath(path: string): boolean;
  /** Whether an operation's path starts with the same fixed segment. */
  sharesFirstSegment(path: string): boolean;
}

/** A path with fewer parameters wins, so `/users/me` is never taken for `/users/{id}`. */
export function indexOperations(operations: readonly Operation[]): OperationIndex {
  const routes = operations
    .filter(({ webhook }) => !webhook)
    .map(({ id, verb, path }) => {
      const template = path.replace(/[?#].*/, "").replace(/\/$/, "");
      const parts = template.split(/\{[^}]*\}/);
      const pattern = new RegExp(`^${parts.map(RegExp.escape).join("[^/]+")}/?$`);
      return {
        id,
        verb,
        template,
        pattern,
        parameters: parts.length,
        fixed: parts.join("").length,
        first: path.split("/")[1],
      };
    })
    .sort((a, b) => a.parameters - b.parameters || b.fixed - a.fixed);
  const firsts = new Set(routes.map(({ first }) => first).filter(Boolean));
  // An encoded slash belongs to a parameter's value.
  const plain = (path: string): string => decodePath(path.replace(/%2f/gi, "%252F"));
  const on = (path: string): typeof routes => {
    const decoded = plain(path);
    return routes.filter(({ pattern }) => pattern.test(decoded));
  };
  return {
    match(verb, path) {
      const candidates = on(path);
      const as = (wanted: string): string | undefined =>
        candidates.find((route) => route.verb === wanted)?.id;
      return as(verb) ?? (verb === "HEAD" ? as("GET") : undefined);
    },
    template(verb, path) {
      const candidates = on(path);
      return (candidates.find((route) => route.verb === verb) ?? candidates[0])?.template;
    },
    hasPath: (path) => on(path).length > 0,
    sharesFirstSegment: (path) => firsts.has(plain(path).split("/")[1]),
  };
}
