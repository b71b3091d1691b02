import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../system/process/scratch-folder.ts";
import { isStream, readInput } from "../system/text/text-file.ts";

const LIMIT_MIB = 256;

/** A transcript is read more than once, so one that comes through a pipe is saved for as long as `held` lasts. */
export function transcriptPaths(given: readonly string[], held: AsyncDisposableStack): string[] {
  return given.map((path, index) => {
    if (!isStream(path)) return path;
    const bytes = readInput(path, "the piped transcript", LIMIT_MIB);
    const copy = join(held.use(scratchFolder()).path, `piped-${index + 1}.jsonl`);
    writeFileSync(copy, bytes);
    return copy;
  });
}
