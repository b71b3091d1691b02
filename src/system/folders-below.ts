import { readdirSync } from "node:fs";
import { join } from "node:path";
import { isFolder } from "./disk-paths.ts";
import { usageError } from "./error.ts";
import { grouped } from "./text/plural.ts";

/** A CI system puts an artifact's name, and perhaps the path that it was uploaded from, above each folder. */
const DEEPEST = 4;
const MOST_FOLDERS = 50_000;

/** The wanted folders under `root`, in the order of their names. Nothing within a wanted one is looked at. */
export function foldersBelow(root: string, isWanted: (folder: string) => boolean): string[] {
  let seen = 0;
  const search = (folder: string, depth: number): string[] =>
    foldersIn(folder).flatMap((each) => {
      if (++seen > MOST_FOLDERS) {
        const problem = `${root} has over ${grouped(MOST_FOLDERS)} folders to look for results in.`;
        throw usageError("no_results", problem, "Name a folder that is nearer to them.");
      }
      if (isWanted(each)) return each;
      return depth < DEEPEST ? search(each, depth + 1) : [];
    });
  return search(root, 1);
}

/** Without hidden ones and installed packages. One that cannot be read holds none. */
export function foldersIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter(({ name }) => !/^(\.|node_modules$|__MACOSX$)/.test(name))
      .filter(
        (entry) => entry.isDirectory() || (entry.isSymbolicLink() && isFolder(join(folder, entry.name))),
      )
      .map(({ name }) => join(folder, name))
      .sort(new Intl.Collator("en", { numeric: true }).compare);
  } catch {
    return [];
  }
}
