import { readdirSync } from "node:fs";
import { join } from "node:path";
import { orElse } from "../system/or-else.ts";
import { LONGEST_MESSAGE, MOST_MESSAGES } from "./formats/transcript.ts";
import { readOwnFile } from "./own-file.ts";
import { PRINTED_TEXT } from "./trial-paths.ts";

/** For each of a trial's latest rounds, the end of the plain text that its agent printed, where it printed any. */
export function printedEnds(trialFolder: string): string[] {
  return endsOf(trialFolder, PRINTED_TEXT);
}

/** The end of the last that the agent wrote to its standard error. */
export function printedErrors(trialFolder: string): string | undefined {
  return endsOf(trialFolder, "stderr.txt").at(-1);
}

function endsOf(trialFolder: string, name: string): string[] {
  const rounds = join(trialFolder, "transcript");
  return orElse(() => readdirSync(rounds), [])
    .filter((round) => /^\d+$/.test(round))
    .sort((a, b) => Number(a) - Number(b))
    .slice(-MOST_MESSAGES)
    .map((round) => {
      // A character takes at most four bytes.
      const read = readOwnFile(trialFolder, join(rounds, round, name), 4 * LONGEST_MESSAGE, "end");
      const text = Bun.stripANSI(read?.bytes.toString() ?? "")
        .replaceAll("\r\n", "\n")
        .trim();
      // What is left of a word that was cut may be half of a key, which no mask would know.
      return text.length > LONGEST_MESSAGE
        ? text
            .slice(-LONGEST_MESSAGE)
            .replace(/^\S{1,500}/, "")
            .toWellFormed()
        : text;
    })
    .filter((text) => text !== "");
}
