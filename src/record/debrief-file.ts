import { join } from "node:path";
import { Debrief } from "./formats/debrief.ts";
import { readStored, writeStored } from "./stored-json.ts";
import { TRIAL_FILES } from "./trial-paths.ts";

export function readDebrief(trialFolder: string): Debrief | undefined {
  return readStored(join(trialFolder, TRIAL_FILES.debrief), Debrief, "Restore it, or remove it.");
}

export function writeDebrief(trialFolder: string, debrief: Debrief): void {
  writeStored(join(trialFolder, TRIAL_FILES.debrief), debrief);
}
