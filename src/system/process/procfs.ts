import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { orElse } from "../or-else.ts";

export const HAS_PROCFS = existsSync("/proc/self/stat");

/** Empty on failure, as with the next two: a process can end, or belong to someone else, by the time it is read. */
export function procText(path: string): string {
  return orElse(() => readFileSync(`/proc/${path}`, "latin1"), "");
}

export function procNames(path: string): string[] {
  return orElse(() => readdirSync(`/proc/${path}`), []);
}

export function procLink(path: string): string {
  return orElse(() => readlinkSync(`/proc/${path}`), "");
}

/** The fields of a `stat` file after the program's name, which comes in brackets and may itself hold brackets and spaces. */
export function statFields(stat: string): string[] {
  return stat.slice(stat.lastIndexOf(")") + 2).split(" ");
}
