import { lstatSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { orElse } from "../../system/or-else.ts";

/** Moves the HOME of an agent that has ended, so that its app is checked without it. The agent may have removed it. */
export function setHomeAside(home: string): void {
  orElse(() => renameSync(home, asideOf(home)), undefined);
}

/**
 * Moves what was set aside into a HOME that pdesk has filled anew, whose own files win. Writing those into the old
 * HOME instead would follow any link that the agent left there, from outside its confinement.
 */
export function bringHomeBack(home: string): void {
  moveMissing(asideOf(home), home);
}

function moveMissing(from: string, to: string): void {
  if (!lstatSync(to, { throwIfNoEntry: false })) renameSync(from, to);
  else if (isFolder(from) && isFolder(to))
    for (const name of readdirSync(from)) moveMissing(join(from, name), join(to, name));
}

function asideOf(home: string): string {
  return `${home}-aside`;
}

function isFolder(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}
