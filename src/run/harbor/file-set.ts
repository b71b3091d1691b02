import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { Files } from "../../record/app-survey.ts";
import { EVAL_DATA } from "../../serve/scenario/scenario-file.ts";
import { environmentError, reasonOf, usageError } from "../../system/error.ts";

/** An edit to one task's copy of a page or a script must not reach the others. */
const SMALLEST_LINKED = 4 * 2 ** 20;

/** Files to be written, by their path: each as its text, or as the file to copy. With `link`, it is a link to that. */
export type FileSet = Map<string, string | { from: string; executable?: boolean; link?: string }>;

export function filesOfApp({ folder, kept }: Files): FileSet {
  const files: FileSet = new Map();
  for (const entry of kept) {
    const from = join(folder, entry.path);
    if (entry.type !== "folder")
      files.set(entry.path, entry.type === "link" ? { from, link: entry.target } : { from });
  }
  return files;
}

export function within(folder: string, files: FileSet): FileSet {
  return new Map(Array.from(files, ([path, content]) => [`${folder}/${path}`, content]));
}

/** A large file that goes into several images is stored once, where the disk has hard links. None leads to the user's own file. */
export function writeFiles(folder: string, files: FileSet): void {
  const copies = new Map<string, string>();
  for (const [name, content] of files) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof content === "string")
      writeFileSync(path, content, { mode: name.endsWith(".sh") ? 0o755 : 0o644 });
    else if (content.link !== undefined) symlinkSync(content.link, path);
    // The system cannot copy a file that is inside the binary.
    else if (content.from.startsWith(EVAL_DATA)) writeFileSync(path, readFileSync(content.from));
    else if (!linked(copies.get(content.from), path)) {
      copyFileSync(content.from, path, constants.COPYFILE_FICLONE);
      if (content.executable) chmodSync(path, 0o755);
      if (statSync(path).size > SMALLEST_LINKED) copies.set(content.from, path);
    }
  }
}

function linked(original: string | undefined, path: string): boolean {
  try {
    if (original !== undefined) linkSync(original, path);
    return original !== undefined;
  } catch {
    return false;
  }
}

/** An earlier export may have been edited by hand, so none is replaced. */
export function refuseUsedFolder(folder: string): void {
  const stats = statSync(folder, { throwIfNoEntry: false });
  if (stats && (!stats.isDirectory() || readdirSync(folder).some((name) => !name.startsWith("."))))
    throw usageError("bad_out", `${folder} is not an empty folder.`, "Remove it, or pass another --out.");
}

/** Harbor never sees half a task: each is moved into place once all are written. */
export function writeWhole(folder: string, files: FileSet): void {
  const draft = join(folder, `.draft-${crypto.randomUUID()}`);
  try {
    writeFiles(draft, files);
    for (const name of readdirSync(draft)) renameSync(join(draft, name), join(folder, name));
  } catch (error) {
    const problem = `Cannot write the tasks to ${folder}: ${reasonOf(error)}.`;
    throw environmentError("unwritable_export", problem, "Mend that, or pass another --out.");
  } finally {
    if (existsSync(draft)) rmSync(draft, { recursive: true });
  }
}
