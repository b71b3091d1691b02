import { existsSync, lstatSync, readdirSync, realpathSync } from "node:fs";
import { basename, resolve } from "node:path";
import { usageError } from "../system/error.ts";
import { fileChunks } from "../system/text/file-chunks.ts";
import type { Chunks } from "../system/text/lines.ts";
import { isStream } from "../system/text/text-file.ts";
import { defaultLogName } from "./formats/mode.ts";
import { trialFolderOf } from "./trial-paths.ts";

export interface LogSource {
  /** For messages. */
  name: string;
  /** For the row. */
  trial: string;
  /** Where its trial would be. Stdin has none. */
  folder?: string;
  chunks: Chunks;
}

/** `-` is stdin. Files with the same name in different folders keep their paths, so rows can be told apart. */
export function logSources(paths: readonly string[]): LogSource[] {
  const seen = new Set<string>();
  const repeated = paths.find((path) => seen.size === seen.add(resolve(path)).size);
  if (repeated !== undefined) {
    throw usageError("repeated_log", `${repeated} is given twice.`, "Name each log once.");
  }
  const byName = Map.groupBy(paths, (path) => basename(path));
  return paths.map((path) => {
    if (path === "-") return { name: "stdin", trial: "stdin", chunks: Bun.stdin.stream() };
    const label = byName.get(basename(path))?.length === 1 ? basename(path) : path;
    return {
      name: path,
      trial: label.replace(/\.log$/i, ""),
      folder: trialFolderOf(isLink(path) ? realpathSync(path) : path),
      chunks: fileChunks(path),
    };
  });
}

function isLink(path: string): boolean {
  return existsSync(path) && !isStream(path) && lstatSync(path).isSymbolicLink();
}

/** The logs that `serve` left in the current folder, the control first. */
export function logsHere(): string[] {
  const usual = ["html", "full"].map(defaultLogName);
  const others = readdirSync(".").filter((name) => name.endsWith(".log") && existsSync(trialFolderOf(name)));
  const found = [...new Set([...usual.filter((name) => existsSync(name)), ...others.sort()])];
  if (found.length > 0) return found;
  const remedy = "Name one, as in `pdesk score html-only.log`, or give - to read stdin.";
  throw usageError("no_log", "No log was named and this folder holds no trial.", remedy);
}
