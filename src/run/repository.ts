import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { askSystem } from "../system/process/ask-system.ts";

/** The git repository that a path lies in. */
export function repositoryOf(path: string): string | undefined {
  for (let folder = resolve(path); ; folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) return folder;
    if (folder === dirname(folder)) return undefined;
  }
}

/** Ends in `-dirty` where tracked files have changed since. */
export function commitOf(path: string): string | null {
  const folder = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? path : dirname(path);
  if (!repositoryOf(folder) || !Bun.which("git")) return null;
  return (
    askSystem([
      "git",
      "-C",
      folder,
      "describe",
      "--always",
      "--dirty",
      "--abbrev=40",
      "--exclude=*",
    ]).trim() || null
  );
}
