import { existsSync, realpathSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { isInside } from "../disk-paths.ts";

/** What belongs to the system and is the same for every trial. A confined program can read these. */
export const SYSTEM_FOLDERS: readonly string[] = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/sys"],
  ...["/nix/store", "/gnu/store", "/snap", "/home/linuxbrew", "/run/current-system"],
  ...["/var/lib/dpkg", "/var/lib/ca-certificates", "/var/cache/fontconfig"],
];

/** A container often keeps the user's project among those. It holds the docs' source and the API's, and is not shown. */
export function projectAmongSystem(): string[] {
  return /^\/(?:opt|usr(?:\/local)?\/src)\/[^/]+/.exec(process.cwd())?.slice() ?? [];
}

export function realOrSame(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}

/** Whether showing this folder would show the user's home, or the temp folder with every trial in it. */
export function isTooWide(folder: string): boolean {
  const real = realOrSame(folder);
  return [homedir(), tmpdir(), "/tmp"].some((place) => isInside(real, realOrSame(place)));
}
