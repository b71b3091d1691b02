import { closeSync, openSync, readSync } from "node:fs";
import { codeOf, reasonOf, usageError } from "../error.ts";

const CHUNK_BYTES = 64 * 1024;

/** Each chunk is valid only until the next is asked for. */
export function* fileChunks(path: string): Generator<Uint8Array> {
  try {
    const file = openSync(path, "r");
    using _closer = { [Symbol.dispose]: () => closeSync(file) };
    const buffer = new Uint8Array(CHUNK_BYTES);
    for (;;) {
      const bytesRead = readSync(file, buffer);
      if (bytesRead === 0) return;
      yield buffer.subarray(0, bytesRead);
    }
  } catch (error) {
    const remedy =
      codeOf(error) === "EISDIR"
        ? "Name a log file, such as html-only.log. Those of a run are in its trials folder."
        : "Check the path and try again.";
    throw usageError("unreadable_log", `Cannot read ${path}: ${reasonOf(error)}.`, remedy);
  }
}
