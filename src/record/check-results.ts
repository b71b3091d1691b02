import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { orElse } from "../system/or-else.ts";
import { decodeText } from "../system/text/decode.ts";
import { CheckResult } from "./formats/check.ts";
import { type LeftOut, Seal } from "./formats/seal.ts";
import { readStored } from "./stored-json.ts";
import { CHANGES_FILE } from "./trial-paths.ts";

/** The newest check that ran to its end. Each has a folder `checks/N`, whose `result.json` is written last. */
export function latestCheck(trialFolder: string): CheckResult | undefined {
  for (const folder of newestFirst(join(trialFolder, "checks"))) {
    const remedy = "Remove its folder and run `pdesk check` again.";
    const result = readStored(join(folder, "result.json"), CheckResult, remedy);
    if (result) return result;
  }
  return undefined;
}

const PNG = Buffer.from("\x89PNG", "latin1");

/** A screenshot of the newest check. It may be published, so a link, or a file that is no picture, gives nothing. */
export function latestScreenshot(trialFolder: string, name: string): Uint8Array | undefined {
  const folder = newestFirst(join(trialFolder, "checks")).find((each) =>
    existsSync(join(each, "result.json")),
  );
  const file = folder && join(folder, basename(name));
  const bytes = orElse(() => (file && lstatSync(file).isFile() ? readFileSync(file) : undefined), undefined);
  return bytes?.subarray(0, PNG.length).equals(PNG) ? bytes : undefined;
}

/** What the newest submission changed of its starter, as a patch. Undefined where the task has no starter. */
export function latestChanges(
  trialFolder: string,
  mostBytes: number,
): { text: string; isCut: boolean; file: string } | undefined {
  const [folder] = newestFirst(join(trialFolder, "submissions"));
  const file = folder && join(folder, CHANGES_FILE);
  if (!file || !existsSync(file)) return undefined;
  const bytes = readFileSync(file);
  return { text: decodeText(bytes.subarray(0, mostBytes)), isCut: bytes.length > mostBytes, file };
}

/** The app that was sealed last, with what its seal left out. */
export function latestSubmission(trialFolder: string): { folder: string; leftOut: LeftOut[] } | undefined {
  const [folder] = newestFirst(join(trialFolder, "submissions"));
  const seal = folder && readStored(join(folder, "seal.json"), Seal, "Restore it from a copy of the trial.");
  return seal ? { folder: join(folder, "app"), leftOut: seal.leftOut } : undefined;
}

function newestFirst(folder: string): string[] {
  const numbers = existsSync(folder) ? readdirSync(folder).filter((name) => /^\d+$/.test(name)) : [];
  return numbers.sort((a, b) => Number(b) - Number(a)).map((number) => join(folder, number));
}
