import { existsSync, mkdirSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isFolder, isInside, realPathToBe } from "../system/disk-paths.ts";
import { usageError, writeError } from "../system/error.ts";
import { lockTrial } from "./trial-lock.ts";
import { TRIAL_FILES } from "./trial-paths.ts";

/** Where the submissions and results of an app go when there is no trial. */
export function checksFolderFor(app: string, out: string | undefined): string {
  const here = realpathSync(".");
  const usual = join(isInside(app, here) ? dirname(app) : here, `${basename(app)}.checks`);
  const folder = out === undefined ? usual : realPathToBe(resolve(out));
  if (isInside(app, folder)) {
    const problem = `The results would go to ${folder}, inside the app's own folder.`;
    throw usageError("out_inside_app", problem, "Pass --out with a folder outside it.");
  }
  if (existsSync(join(folder, TRIAL_FILES.manifest)) && existsSync(join(folder, "lock")))
    throw usageError("out_is_trial", `${folder} is a trial's folder.`, "Pass --trial with its log instead.");
  if (existsSync(folder) && !isOursOrFree(folder))
    throw usageError("bad_out", `${folder} holds something else already.`, "Pass --out with a new folder.");
  return folder;
}

export function holdChecksFolder(folder: string): Disposable {
  try {
    mkdirSync(folder, { recursive: true });
    return lockTrial(folder, folder, "Wait for that check to end, or pass another --out.");
  } catch (error) {
    throw writeError(`to ${folder}`, error);
  }
}

function isOursOrFree(folder: string): boolean {
  if (!isFolder(folder)) return false;
  const names = readdirSync(folder);
  return (
    names.includes("lock") ||
    !names.some((name) => /^(checks|submissions|(ledger|manifest)\.json)$/.test(name))
  );
}
