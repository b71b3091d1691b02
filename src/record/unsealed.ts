import { chmodSync, existsSync, lstatSync, mkdirSync, readlinkSync, type Stats, symlinkSync } from "node:fs";
import { join } from "node:path";
import { isDiskFault } from "../system/error.ts";
import { masking } from "../system/secrets/file-masks.ts";
import {
  copyEdited,
  type Entry,
  editedName,
  entriesBelow,
  giveWay,
  joinPath,
  MOST_MASKED_GIB,
} from "../system/secrets/files.ts";
import { rememberKeyFiles } from "../system/secrets/sources.ts";
import { reasonToLeaveOut } from "./app-survey.ts";
import { isExecutable } from "./seals/entries.ts";
import { UNSEALED } from "./trial-paths.ts";

export interface Unsealed {
  folder: string;
  /** Files that were past the limit, or that could not be copied. */
  lost: string[];
}

/**
 * Keeps a masked copy of a workspace that no seal can hold, in `unsealed/N`. What a seal leaves out is left out here
 * too. The smallest files go first, so that large data cannot crowd out the source.
 */
export async function keepUnsealed(trial: string, workspace: string, signal: AbortSignal): Promise<Unsealed> {
  let number = 1;
  while (existsSync(join(trial, UNSEALED, String(number)))) number++;
  const folder = join(trial, UNSEALED, String(number));
  mkdirSync(folder, { recursive: true });

  const root = lstatSync(workspace, { throwIfNoEntry: false });
  if (!root?.isDirectory()) return { folder, lost: [] };
  makeReadable(workspace, root);
  const entries: Entry[] = [];
  const isLeftOut = (path: Buffer, stats: Stats): boolean =>
    reasonToLeaveOut(join(workspace, `${path}`), stats) !== undefined;
  for (const entry of entriesBelow(workspace, isLeftOut)) {
    makeReadable(joinPath(workspace, entry.path), entry.stats);
    entries.push(entry);
    await giveWay(signal);
  }
  rememberKeyFiles(workspace);

  const edit = masking();
  const sizeOf = ({ stats }: Entry): number => (stats.isFile() ? stats.size : 0);
  const lost: string[] = [];
  let room = MOST_MASKED_GIB * 2 ** 30;
  for (const entry of entries.sort((a, b) => sizeOf(a) - sizeOf(b))) {
    const { path, stats } = entry;
    const [original, copy] = [joinPath(workspace, path), joinPath(folder, editedName(path, edit))];
    await giveWay(signal);
    room -= sizeOf(entry);
    try {
      if (room < 0) lost.push(`${path}`);
      else if (stats.isDirectory()) mkdirSync(copy);
      else if (stats.isSymbolicLink()) symlinkSync(editedName(readlinkSync(original, "buffer"), edit), copy);
      else {
        await copyEdited(original, copy, edit, signal);
        if (isExecutable(stats.mode)) chmodSync(copy, 0o755);
      }
    } catch (error) {
      signal.throwIfAborted();
      if (isDiskFault(error)) throw error;
      lost.push(`${path}`);
    }
  }
  return { folder, lost };
}

/** A file with a second hard link may be the user's own, whose mode is not pdesk's to change. */
function makeReadable(path: string | Buffer, stats: Stats): void {
  const needed = stats.isDirectory() ? 0o500 : stats.isFile() && stats.nlink === 1 ? 0o400 : 0;
  if ((stats.mode & needed) !== needed) chmodSync(path, stats.mode | needed);
}
