import { closeSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { PdeskError, reasonOf, usageError } from "../error.ts";
import { orElse } from "../or-else.ts";
import { decodeText } from "./decode.ts";

/** A pipe gives its content once, and a command may read an input again. */
const drained = new Map<string, Buffer>();

/** A file that a person saved, with line ends made `\n`. `what` names it in errors, as in "the prompt file". */
export function readTextFile(path: string, what: string, limitMib: number): string {
  return decodeText(readInput(path, what, limitMib)).replace(/\r\n?/g, "\n");
}

/** All of a file, a pipe or a device. Reading stops at the limit. */
export function readInput(path: string, what: string, limitMib: number): Buffer {
  try {
    const bytes = drained.get(path) ?? readUpTo(path, limitMib * 2 ** 20);
    if (bytes) return bytes;
    const problem = `Cannot read ${what} ${path}: it is over the limit of ${limitMib} MiB.`;
    throw usageError("file_too_large", problem, "Split it or leave it out.");
  } catch (error) {
    if (error instanceof PdeskError) throw error;
    throw usageError(
      "unreadable_file",
      `Cannot read ${what} ${path}: ${reasonOf(error)}.`,
      "Check the path.",
    );
  }
}

/** Whether a path is a pipe or a device, as `/dev/stdin` and a shell's `<(…)` are. */
export function isStream(path: string): boolean {
  const stats = orElse(() => statSync(path), undefined);
  return stats !== undefined && !stats.isFile() && !stats.isDirectory();
}

function readUpTo(path: string, mostBytes: number): Buffer | undefined {
  const stats = statSync(path);
  if (stats.isFile()) return stats.size > mostBytes ? undefined : readFileSync(path);
  const stream = openSync(path, "r");
  using _closer = { [Symbol.dispose]: () => closeSync(stream) };
  // The system gives memory only to the pages that are written.
  const buffer = Buffer.allocUnsafe(mostBytes + 1);
  for (let size = 0; size <= mostBytes; ) {
    const read = readSync(stream, buffer, size, buffer.length - size, null);
    if (read === 0) return drained.getOrInsert(path, buffer.subarray(0, size));
    size += read;
  }
  return undefined;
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
