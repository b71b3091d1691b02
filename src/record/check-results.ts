import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { CheckResult } from "./formats/check.ts";
import { readStored } from "./stored-json.ts";

/** The newest check that ran to its end. Each has a folder `checks/N`, whose `result.json` is written last. */
export function latestCheck(trialFolder: string): CheckResult | undefined {
  const checks = join(trialFolder, "checks");
  const numbers = existsSync(checks) ? readdirSync(checks).filter((name) => /^\d+$/.test(name)) : [];
  for (const number of numbers.sort((a, b) => Number(b) - Number(a))) {
    const remedy = "Remove its folder and run `pdesk check` again.";
    const result = readStored(join(checks, number, "result.json"), CheckResult, remedy);
    if (result) return result;
  }
  return undefined;
}
