import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { reasonOf, usageError } from "../../../system/error.ts";
import { grouped } from "../../../system/text/plural.ts";

const MOST_FILES = 200_000;
const DEEPEST = 32;

export interface FolderListing {
  /** From the path below the folder, with `/` and composed accents, to the path on disk. */
  files: Map<string, string>;
  /** Symbolic links that were not followed, because they leave the folder or lead nowhere. */
  outside: string[];
}

/** Every file of a folder but hidden ones, `node_modules`, and those that `skip` names. */
export function listFolder(root: string, skip: (path: string) => boolean = () => false): FolderListing {
  const listing: FolderListing = { files: new Map(), outside: [] };
  const refuse = (problem: string): Error =>
    usageError("docs_too_large", `${root} ${problem}.`, "Name the folder that holds only the docs.");

  /** What a link leads to, if that is a visible part of the folder and not one of the link's own parents. */
  const follow = (link: string, parents: readonly string[]): string | undefined => {
    const real = existsSync(link) ? realpathSync(link) : undefined;
    const home = realpathSync(root) + sep;
    if (!real?.startsWith(home) || parents.some((parent) => realpathSync(parent) === real)) return undefined;
    const steps = real.slice(home.length).split(sep);
    return steps.some((step, at) => isHidden(step) || skip(steps.slice(0, at + 1).join("/")))
      ? undefined
      : real;
  };

  const walk = (folder: string, prefix: string, parents: readonly string[]): void => {
    if (parents.length > DEEPEST) throw refuse(`has folders nested more than ${DEEPEST} deep`);
    for (const entry of entriesOf(folder)) {
      const path = prefix + entry.name.normalize("NFC");
      if (isHidden(entry.name) || skip(path)) continue;
      const onDisk = join(folder, entry.name);
      const real = entry.isSymbolicLink() ? follow(onDisk, parents) : onDisk;
      if (real === undefined) {
        listing.outside.push(path);
        continue;
      }
      const kind = entry.isSymbolicLink() ? statSync(real) : entry;
      if (kind.isDirectory()) walk(real, `${path}/`, [...parents, real]);
      else if (kind.isFile()) listing.files.set(path, real);
      if (listing.files.size > MOST_FILES) throw refuse(`holds more than ${grouped(MOST_FILES)} files`);
    }
  };
  walk(root, "", [root]);
  return listing;
}

function isHidden(name: string): boolean {
  return name.startsWith(".") || name === "node_modules" || name === "__MACOSX" || name.endsWith(".trial");
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch (error) {
    throw usageError(
      "unreadable_docs",
      `Cannot read the folder ${folder}: ${reasonOf(error)}.`,
      "Check the path.",
    );
  }
}
