import { decodePath, encodePath, isExternal, splitTarget } from "./paths.ts";

export interface Redirects {
  /** Takes a decoded path, and gives where it leads as a URL or an encoded path. */
  (path: string): string | undefined;
  /** Whether a rule names this very path, and does not merely match it. */
  isExact(path: string): boolean;
}

/**
 * Rules as Mintlify, Vercel and Next.js write them, where `:name` is a segment and `:name*` is the rest.
 * They are relative to `root`. An exact rule wins over a pattern, and an earlier pattern over a later one.
 */
export function redirectTable(rules: readonly (readonly [string, string])[], root: string): Redirects {
  const exact = new Map<string, string>();
  const patterns: [URLPattern, string][] = [];
  for (const [source, target] of rules) {
    const from = `/${source}`.replace(/^\/+/, "/").replace(/(?<=.)\/$/, "");
    const pattern = /[:*]/.test(from) ? compile(root + from) : undefined;
    const key = decodePath(root + from).replace(/\/$/, "");
    if (pattern) patterns.push([pattern, target]);
    else if (!exact.has(key)) exact.set(key, target);
  }

  const placed = (target: string): string => {
    if (isExternal(target)) return URL.parse(target)?.href ?? "/";
    const [path, suffix] = splitTarget(target);
    return encodePath(decodePath(`${root}/${path}`).replace(/\/+/g, "/")) + encodeURI(decodePath(suffix));
  };
  const follow = (path: string): string | undefined => {
    const trimmed = path.replace(/\/$/, "");
    const target = exact.get(trimmed);
    if (target !== undefined) return placed(target);
    for (const [pattern, template] of patterns) {
      const groups = pattern.exec({ pathname: encodePath(trimmed) })?.pathname.groups;
      if (!groups) continue;
      const filled = template.replace(
        /:([A-Za-z]\w*)[*+?]?|\*/g,
        (_whole, name?: string) => groups[name ?? "0"] ?? "",
      );
      // What the request put into a pattern must not turn a path into another site's address.
      return placed(isExternal(template) ? filled : `/${filled}`.replace(/^\/+/, "/"));
    }
    return undefined;
  };
  return Object.assign(follow, { isExact: (path: string) => exact.has(path.replace(/\/$/, "")) });
}

/** A rule that is no valid pattern is taken literally. */
function compile(pathname: string): URLPattern | undefined {
  try {
    return new URLPattern({ pathname });
  } catch {
    return undefined;
  }
}
