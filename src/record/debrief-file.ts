import { join } from "node:path";
import { orElse } from "../system/or-else.ts";
import type { Attempt } from "./formats/attempt.ts";
import { Debrief } from "./formats/debrief.ts";
import type { Charge } from "./formats/money.ts";
import { readStored, writeStored } from "./stored-json.ts";
import { TRIAL_FILES } from "./trial-paths.ts";

export function readDebrief(trialFolder: string): Debrief | undefined {
  return readStored(join(trialFolder, TRIAL_FILES.debrief), Debrief, "Restore it, or remove it.");
}

/** What the debrief of a recorded attempt took, which the attempt's row leaves out. Undefined where it had none. */
export function debriefCharge(resultsFolder: string, { trial }: Attempt): Charge | undefined {
  if (trial === undefined) return undefined;
  const read = (): Charge | undefined => {
    const debrief = readDebrief(join(resultsFolder, trial));
    return debrief && { tokens: debrief.tokens, costUsd: debrief.costUsd };
  };
  return orElse(read, { tokens: null, costUsd: null });
}

export function writeDebrief(trialFolder: string, debrief: Debrief): void {
  writeStored(join(trialFolder, TRIAL_FILES.debrief), debrief);
}
