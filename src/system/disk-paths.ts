import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";

/** A folder with this file holds the results of a run, which confinement keeps from every agent. */
export const EXPERIMENT_FILE = "experiment.json";

/** Whether a path is the folder or lies in it, by their names alone. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep, 1)[0] !== ".." && !isAbsolute(way);
}

/** Follows links. */
export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** The real path that a folder has, or will have once it is made. */
export function realPathToBe(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPathToBe(dirname(path)), basename(path));
}
