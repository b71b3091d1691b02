import { copyFileSync, existsSync, lstatSync, mkdirSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { changedSince } from "./changed-files.ts";
import { KNOWN_AGENTS } from "./index.ts";

const MOST_BYTES = 2 ** 30;

/** Copies the sessions that were saved under a HOME. A link is not followed: the agent may have made it. */
export function copySessions(home: string, into: string): void {
  let room = MOST_BYTES;
  for (const { id, home: own, sessions } of KNOWN_AGENTS) {
    const folder = join(home, own.folder, sessions.folder);
    if (!existsSync(folder) || realpathSync(folder) !== folder || !lstatSync(folder).isDirectory()) continue;
    for (const { path, stats } of changedSince(folder, 0)) {
      const copyPath = sessions.copyPath(relative(folder, path));
      if (copyPath === undefined || !stats.isFile() || stats.size > room) continue;
      room -= stats.size;
      const copy = join(into, id, copyPath);
      mkdirSync(dirname(copy), { recursive: true });
      copyFileSync(path, copy);
    }
  }
}
