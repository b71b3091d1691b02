import { type Dirent, existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { PdeskError } from "../../system/error.ts";
import { checkLimit } from "./limits.ts";
import { recognise, type Source } from "./recognise.ts";

/** Agents save long tool output in the first two, and that may itself look like a transcript. */
const PASSED_OVER = ["tool-results", "tool-outputs", "node_modules", ".git"];

/** The files in a folder, by name. Links to folders are not followed. One that cannot be listed has none. */
export function filesIn(folder: string, deep: boolean, found: string[] = []): string[] {
  for (const entry of entriesOf(folder)) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) {
      if (deep && !PASSED_OVER.includes(entry.name)) filesIn(path, deep, found);
    } else if (existsSync(path) && statSync(path).isFile()) found.push(path);
    if (deep) checkLimit("files", found.length, folder);
  }
  return found;
}

function entriesOf(folder: string): Dirent[] {
  if (!existsSync(folder)) return [];
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}

/** Those that are transcripts. Nobody named these files, so one that cannot be read is not an error. */
export function transcriptsAmong(files: readonly string[]): Source[] {
  return files.flatMap((file) => {
    try {
      return recognise(file) ?? [];
    } catch (error) {
      if (error instanceof PdeskError) return [];
      throw error;
    }
  });
}
