import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { CheckResult } from "./formats/check.ts";
import { Seal } from "./formats/seal.ts";
import { isOwnFile, readOwnFile } from "./own-file.ts";
import { readStored } from "./stored-json.ts";
import { CHANGES_FILE } from "./trial-paths.ts";

const REMEDY = "Remove its folder and run `pdesk check` again.";
const PNG = Buffer.from("\x89PNG", "latin1");
const LARGEST_SCREENSHOT = 10e6;

/** The newest check that ran to its end. Each has a folder `checks/N`, whose `result.json` is written last. */
export function latestCheck(trialFolder: string): CheckResult | undefined {
  for (const folder of newestFirst(join(trialFolder, "checks"))) {
    const result = readStored(join(folder, "result.json"), CheckResult, REMEDY);
    if (result) return result;
  }
  return undefined;
}

/** The newest `most` checks that ran to their end, newest first, and how many came before them. */
export function checkRounds(
  trialFolder: string,
  most: number,
): { rounds: { number: number; result: CheckResult }[]; earlier: number } {
  const ended = newestFirst(join(trialFolder, "checks")).filter((folder) =>
    isOwnFile(trialFolder, join(folder, "result.json")),
  );
  const rounds = ended.slice(0, most).flatMap((folder) => {
    const result = readStored(join(folder, "result.json"), CheckResult, REMEDY);
    return result ? { number: Number(basename(folder)), result } : [];
  });
  return { rounds, earlier: ended.length - rounds.length };
}

/** Whether secrets were covered in a check's screenshots, which 0.1.0 did not do. */
export function isCovered({ version }: Pick<CheckResult, "version">): boolean {
  return version !== undefined && Bun.semver.satisfies(version.replace(/-.*/, ""), ">=0.2.0");
}

/** A screenshot may be published, so a file that is no picture, or not the trial's, gives nothing. */
export function screenshotOf(trialFolder: string, check: number, name: string): Uint8Array | undefined {
  const file = join(trialFolder, "checks", String(check), basename(name));
  const read = readOwnFile(trialFolder, file, LARGEST_SCREENSHOT);
  return read && read.size <= LARGEST_SCREENSHOT && read.bytes.subarray(0, PNG.length).equals(PNG)
    ? read.bytes
    : undefined;
}

/** The app that was sealed last, with what its seal holds and what it left out, by their paths from the app. */
export function latestSubmission(
  trialFolder: string,
): ({ folder: string } & Pick<Seal, "entries" | "leftOut">) | undefined {
  const [folder] = newestFirst(join(trialFolder, "submissions"));
  const seal = folder && readStored(join(folder, "seal.json"), Seal, "Restore it from a copy of the trial.");
  if (!seal) return undefined;
  const entries = seal.entries.flatMap((entry) =>
    entry.path.startsWith("app/") ? { ...entry, path: entry.path.slice("app/".length) } : [],
  );
  return { folder: join(folder, "app"), entries, leftOut: seal.leftOut };
}

/** Whether the app that was sealed last is its starter, with no change. */
export function isStarterUnchanged(trialFolder: string): boolean {
  const [folder] = newestFirst(join(trialFolder, "submissions"));
  return folder !== undefined && readOwnFile(trialFolder, join(folder, CHANGES_FILE), 1)?.size === 0;
}

function newestFirst(folder: string): string[] {
  const numbers = existsSync(folder) ? readdirSync(folder).filter((name) => /^\d+$/.test(name)) : [];
  return numbers.sort((a, b) => Number(b) - Number(a)).map((number) => join(folder, number));
}
