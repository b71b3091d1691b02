import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readlinkSync,
  renameSync,
  rmSync,
  type Stats,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isInside } from "../../system/disk-paths.ts";
import { codeOf } from "../../system/error.ts";
import { type Entry, entriesUnder, realTarget } from "../../system/workspace-files.ts";
import type { CopyFault } from "./messages.ts";
import { type Seeded, writeTaskFile } from "./workspace.ts";

const MOST_ENTRIES = 200_000;
const MOST_GIB = 2;

/** All by which a repository can make git run a program, or read its settings from elsewhere. */
const GIT_MACHINERY = /(^|\/)\.git\/(modules\/.+\/)?(hooks|config|config\.worktree|commondir)$/;

/**
 * A copy of the workspace for commands to run in. It stands at the workspace's own path, since what an agent builds
 * may hold that path. The original waits beside it, and is put back on disposal.
 */
interface WorkspaceCopy extends Disposable {
  /** A new folder for the commands' HOME. */
  home: string;
  /** Links that left the workspace, and so were not copied. */
  linksLeftOut: string[];
  /** Gives a path this text, whatever stands there or on the way to it. Undefined removes it. */
  put(path: string, text: string | undefined): void;
}

export function copyWorkspace({ root, gitConfig }: Seeded): WorkspaceCopy | CopyFault {
  if (!lstatSync(root, { throwIfNoEntry: false })?.isDirectory()) return { code: "workspace_gone" };
  const entries: (Entry & { stats: Stats })[] = [];
  const linksLeftOut: string[] = [];
  let bytes = 0;
  for (const { path, stats } of entriesUnder(root, (entry) => GIT_MACHINERY.test(entry))) {
    if (!stats || (basename(path) === ".git" && !stats.isDirectory())) continue;
    if (stats.isSymbolicLink() && leaves(root, path)) linksLeftOut.push(path);
    else entries.push({ path, stats });
    bytes += stats.isFile() ? stats.size : 0;
    if (entries.length > MOST_ENTRIES || bytes > MOST_GIB * 2 ** 30)
      return { code: "too_large", mostGib: MOST_GIB, mostFiles: MOST_ENTRIES };
  }

  using stack = new DisposableStack();
  const beside = stack.adopt(mkdtempSync(`${root}-checks-`), remove);
  const original = join(beside, "original");
  chmodSync(root, lstatSync(root).mode | 0o700);
  renameSync(root, original);
  stack.defer(() => {
    remove(root);
    renameSync(original, root);
  });
  mkdirSync(root);
  for (const { path, stats } of entries) copyEntry(join(original, path), join(root, path), stats);
  if (existsSync(join(root, ".git"))) writeFileSync(join(root, ".git/config"), gitConfig);
  const owned = stack.move();
  return {
    home: join(beside, "home"),
    linksLeftOut,
    put: (path, text) => put(root, path, text),
    [Symbol.dispose]: () => owned.dispose(),
  };
}

function leaves(root: string, path: string): boolean {
  const link = join(root, path);
  // A virtualenv is no use without its link to the machine's Python.
  if (/(^|\/)bin\/python[\d.]*$/.test(path) && existsSync(join(link, "../../pyvenv.cfg"))) return false;
  return !isInside(root, realTarget(link) ?? resolve(dirname(link), readlinkSync(link)));
}

/** Pipes and sockets are left out, as is a file that even the agent could not read. */
function copyEntry(from: string, to: string, stats: Stats): void {
  if (stats.isDirectory()) mkdirSync(to);
  else if (stats.isSymbolicLink()) symlinkSync(readlinkSync(from), to);
  else if (stats.isFile() && stats.mode & 0o400) {
    copyFileSync(from, to, constants.COPYFILE_FICLONE);
    // make goes by these.
    utimesSync(to, stats.atimeMs / 1000, stats.mtimeMs / 1000);
  }
}

function put(root: string, path: string, text: string | undefined): void {
  let folder = "";
  for (const step of [root, ...path.split("/").slice(0, -1)]) {
    folder = join(folder, step);
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) chmodSync(folder, 0o755);
    else if (text === undefined) return;
    else {
      remove(folder);
      mkdirSync(folder);
    }
  }
  remove(join(root, path));
  if (text !== undefined) writeTaskFile(join(root, path), text);
}

function remove(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch (error) {
    if (!["EACCES", "EPERM", "ENOTEMPTY"].includes(codeOf(error) ?? "")) throw error;
    // Some tools leave folders that cannot be written to, as Go does with its modules.
    chmodSync(path, 0o700);
    for (const entry of entriesUnder(path, () => false))
      if (entry.stats?.isDirectory()) chmodSync(join(path, entry.path), 0o700);
    rmSync(path, { recursive: true, force: true });
  }
}
