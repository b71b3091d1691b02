import { readFileSync, statSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { PdeskError, reasonOf, usageError } from "./error.ts";

/** A file that a person saved, with line ends made `\n`. `what` names it in errors, as in "the prompt file". */
export function readTextFile(path: string, what: string, limitMib: number): string {
  try {
    if (statSync(path).size > limitMib * 1024 * 1024) {
      const problem = `Cannot read ${what} ${path}: it is over the limit of ${limitMib} MiB.`;
      throw usageError("file_too_large", problem, "Split it or leave it out.");
    }
    return legacyHookDecode(readFileSync(path), "utf-8").replace(/\r\n?/g, "\n");
  } catch (error) {
    if (error instanceof PdeskError) throw error;
    throw usageError(
      "unreadable_file",
      `Cannot read ${what} ${path}: ${reasonOf(error)}.`,
      "Check the path.",
    );
  }
}

/** Decoding puts U+FFFD for bytes that it cannot read, and the text would then match nothing that its writer meant. */
export function requireUtf8(text: string, file: string, code: string): string {
  const unreadable = text.indexOf("\ufffd");
  if (unreadable === -1) return text;
  const problem = `${file}, line ${lineAt(text, unreadable)}: the text is not UTF-8.`;
  throw usageError(code, problem, "Save the file as UTF-8.");
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}
