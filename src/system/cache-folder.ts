import { accessSync, constants, mkdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { environmentError, reasonOf } from "./error.ts";

/** A path of pdesk's in the user's cache. Nothing is made. */
export function cachePath(name: string, env: Record<string, string | undefined> = process.env): string {
  const usual = join(homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache");
  return resolve(env.XDG_CACHE_HOME || usual, "pdesk", name);
}

/** A folder of pdesk's in the user's cache, made if need be. `use` ends a sentence, as in "SDKs are installed". */
export function cacheFolder(name: string, use: string): string {
  const folder = cachePath(name);
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
    return realpathSync(folder);
  } catch (error) {
    const problem = `Cannot write to ${folder}, where ${use}: ${reasonOf(error)}.`;
    throw environmentError("unwritable", problem, "Set XDG_CACHE_HOME to a folder that you may write to.");
  }
}
