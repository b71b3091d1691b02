import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, type Stats } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { isFolder, isInside } from "../system/disk-paths.ts";
import { PdeskError, reasonOf, usageError } from "../system/error.ts";
import { grouped } from "../system/text/plural.ts";
import type { LeftOut } from "./formats/seal.ts";
import { isExecutable } from "./seals/entries.ts";

const MOST_ENTRIES = 20_000;
const MOST_MIB = 500;

const BY_NAME = new Map<string, LeftOut["why"]>([
  ["node_modules", "packages"],
  [".pnpm-store", "packages"],
  [".git", "history"],
  [".hg", "history"],
  [".jj", "history"],
  ["__pycache__", "cache"],
  [".gradle", "cache"],
  [".next", "cache"],
  [".turbo", "cache"],
]);

export type KeptEntry =
  | { path: string; type: "folder" }
  | { path: string; type: "file"; executable: boolean }
  | { path: string; type: "link"; target: string };

/** Which files of an app go into its seal, and which are left out. */
export interface Survey {
  folder: string;
  /** Each folder comes before what it holds. */
  kept: KeptEntry[];
  leftOut: LeftOut[];
}

export type Files = Pick<Survey, "folder" | "kept">;

/** The files and links at these paths, with the folders that lead to them. */
export function partOf({ folder, kept }: Files, paths: ReadonlySet<string>): Files {
  const chosen = kept
    .filter(({ type, path }) => type !== "folder" && paths.has(path))
    .map(({ path }) => path);
  const wanted = new Set([...chosen, ...chosen.flatMap(foldersAbove)]);
  return { folder, kept: kept.filter(({ path }) => wanted.has(path)) };
}

/** `a` and `a/b`, for `a/b/c`. */
export function foldersAbove(path: string): string[] {
  const steps = path.split("/");
  return steps.slice(1).map((_, depth) => steps.slice(0, depth + 1).join("/"));
}

/**
 * Decides what of an app's folder is sealed, reading no file's content. `own` are pdesk's own files, which are left out
 * if they lie in it. What `skip` names is passed over without a word.
 */
export function surveyApp(
  folder: string,
  own: readonly string[],
  skip?: (path: string, stats: Stats) => boolean,
): Survey {
  const survey: Survey = { folder, kept: [], leftOut: [] };
  let bytes = 0;
  const visit = (under: string): void => {
    for (const name of readdirSync(join(folder, under)).sort()) {
      const path = under === "" ? name : `${under}/${name}`;
      const full = join(folder, path);
      if (name.includes("\uFFFD") && !lstatSync(full, { throwIfNoEntry: false }))
        throw usageError("unreadable_app", `The name of ${full} is not UTF-8.`, "Rename it or move it away.");
      const stats = lstatSync(full);
      if (skip?.(path, stats)) continue;
      const why = own.includes(full) ? "pdesk" : reasonToLeaveOut(full, stats);
      const target = stats.isSymbolicLink() ? inwardTarget(folder, full) : undefined;
      if (why === "virtualenv") survey.leftOut.push({ path, why, packages: packagesOf(full) });
      else if (why) survey.leftOut.push({ path, why });
      else if (target !== undefined) survey.kept.push({ path, type: "link", target });
      else if (stats.isSymbolicLink()) survey.leftOut.push({ path, why: "outward link" });
      else if (stats.isDirectory()) {
        survey.kept.push({ path, type: "folder" });
        visit(path);
      } else {
        survey.kept.push({ path, type: "file", executable: isExecutable(stats.mode) });
        bytes += stats.size;
      }
      if (survey.kept.length > MOST_ENTRIES) throw tooLarge(folder, `${grouped(MOST_ENTRIES)} files`, path);
      if (bytes > MOST_MIB * 1024 * 1024) throw tooLarge(folder, `${MOST_MIB} MiB`, path);
    }
  };
  try {
    visit("");
  } catch (error) {
    throw error instanceof PdeskError ? error : unreadable(error, folder);
  }
  return survey;
}

export function appFolderOf(name: string): string {
  if (isFolder(name)) return realpathSync(name);
  throw usageError("no_app", `There is no folder ${name}.`, "Give the folder that the app was built in.");
}

export function unreadable(error: unknown, fallback: string): PdeskError {
  const path = error instanceof Error && "path" in error ? error.path : fallback;
  return usageError("unreadable_app", `Cannot read ${path}: ${reasonOf(error)}.`, "Mend it or move it away.");
}

export function reasonToLeaveOut(full: string, stats: Stats): LeftOut["why"] | undefined {
  const named = BY_NAME.get(basename(full));
  if (named) return named;
  if (stats.isFile()) return undefined;
  if (!stats.isDirectory() && !stats.isSymbolicLink()) return "special file";
  if (existsSync(join(full, "pyvenv.cfg"))) return "virtualenv";
  if (existsSync(join(full, "CACHEDIR.TAG"))) return "cache";
  return /\.(trial|checks)$/.test(full) && existsSync(join(full, "lock")) ? "pdesk" : undefined;
}

/** A link's target by the direct way from the link, so that a copy points into the copy. Undefined if it leaves. */
function inwardTarget(folder: string, link: string): string | undefined {
  const target = existsSync(link) ? realpathSync(link) : resolve(dirname(link), readlinkSync(link));
  return isInside(folder, target) ? relative(dirname(link), target) || "." : undefined;
}

/** What a virtualenv holds, since many apps list their packages nowhere else. One that came from a path cannot be fetched again. */
function packagesOf(virtualenv: string): string[] {
  const found = new Bun.Glob("lib/*/site-packages/*.dist-info").scanSync({
    cwd: virtualenv,
    onlyFiles: false,
  });
  return [...found]
    .filter((path) => !existsSync(join(virtualenv, path, "direct_url.json")))
    .map((path) => basename(path, ".dist-info").replace("-", "=="))
    .filter((pin) => /^\w[\w.]*==[\w.+!]+$/.test(pin) && !/^(pip|setuptools|wheel)==/.test(pin))
    .sort();
}

function tooLarge(folder: string, limit: string, path: string): PdeskError {
  const problem = `${folder} is over the limit of ${limit} for an app, reached at ${path}.`;
  return usageError("app_too_large", problem, "Give the app's own folder, or move its large data away.");
}
