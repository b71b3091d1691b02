import { lstatSync, readdirSync, readFileSync, realpathSync, type Stats } from "node:fs";
import { dirname, join } from "node:path";
import { isInside } from "./disk-paths.ts";
import { codeOf, reasonOf } from "./error.ts";
import { orElse } from "./or-else.ts";

/** What stands at a path of the workspace. Only a `file` may be opened: anything else could block, or lie outside. */
export type Found =
  | { kind: "file"; real: string; size: number }
  | { kind: "folder" | "nothing" }
  | { kind: "other"; what: string };

export interface Entry {
  path: string;
  /** Undefined where it cannot be read. */
  stats: Stats | undefined;
}

/** Follows links for as long as they stay in the workspace. */
export function find(root: string, path: string): Found {
  let real = dirname(root);
  try {
    for (const step of [root.slice(real.length), ...path.split("/")]) {
      real = join(real, step);
      if (!lstatSync(real).isSymbolicLink()) continue;
      const target = realTarget(real);
      if (target === undefined) return { kind: "other", what: "is reached by a link that leads nowhere" };
      if (!isInside(root, target))
        return { kind: "other", what: "is reached by a link that leaves the workspace" };
      real = target;
    }
    const stats = lstatSync(real);
    if (stats.isFile()) return { kind: "file", real, size: stats.size };
    return stats.isDirectory() ? { kind: "folder" } : { kind: "other", what: "is not an ordinary file" };
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return { kind: "nothing" };
    return { kind: "other", what: `cannot be read: ${reasonOf(error)}` };
  }
}

export function realTarget(link: string): string | undefined {
  return orElse(() => realpathSync.native(link), undefined);
}

/** Undefined where the agent left no readable file of at most that size. */
export function bytesAt(root: string, path: string, mostBytes: number): Buffer | undefined {
  const found = find(root, path);
  try {
    return found.kind === "file" && found.size <= mostBytes ? readFileSync(found.real) : undefined;
  } catch (error) {
    if (codeOf(error) === "EACCES") return undefined;
    throw error;
  }
}

export function hasText(root: string, path: string, text: string): boolean {
  const wanted = Buffer.from(text);
  return bytesAt(root, path, wanted.length)?.equals(wanted) ?? false;
}

/** Everything under a folder, each folder before what it holds. No link is followed. */
export function* entriesUnder(root: string, skip: (path: string) => boolean, under = ""): Generator<Entry> {
  const names = orElse(() => readdirSync(join(root, under)).sort(), undefined);
  if (!names) yield { path: under, stats: undefined };
  for (const name of names ?? []) {
    const path = under === "" ? name : `${under}/${name}`;
    if (skip(path)) continue;
    const stats = orElse(() => lstatSync(join(root, path)), undefined);
    yield { path, stats };
    if (stats?.isDirectory()) yield* entriesUnder(root, skip, path);
  }
}
