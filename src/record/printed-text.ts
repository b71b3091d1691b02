import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { orElse } from "../system/or-else.ts";
import { LONGEST_MESSAGE, MOST_MESSAGES } from "./formats/transcript.ts";
import { PRINTED_TEXT } from "./trial-paths.ts";

/** For each of a trial's latest rounds, the end of the plain text that its agent printed, where it printed any. */
export async function printedEnds(trialFolder: string): Promise<string[]> {
  const rounds = join(trialFolder, "transcript");
  const files = orElse(() => readdirSync(rounds), [])
    .filter((name) => /^\d+$/.test(name))
    .sort((a, b) => Number(a) - Number(b))
    .map((round) => join(rounds, round, PRINTED_TEXT))
    .filter((file) => existsSync(file));
  const ends = await Promise.all(files.slice(-MOST_MESSAGES).map(endOf));
  return ends.filter((text) => text !== "");
}

async function endOf(path: string): Promise<string> {
  const file = Bun.file(path);
  // A character takes at most four bytes.
  const text = await file.slice(Math.max(0, file.size - 4 * LONGEST_MESSAGE)).text();
  return Bun.stripANSI(text).replaceAll("\r\n", "\n").trim().slice(-LONGEST_MESSAGE).toWellFormed();
}
