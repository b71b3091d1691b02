import { join } from "node:path";
import { type FindingPatch, PatchFile } from "./formats/finding-patch.ts";
import { readStored, writeStored } from "./stored-json.ts";
import { TRIAL_FILES } from "./trial-paths.ts";

/** What `pdesk fix` wrote for a trial's findings, by their ids. */
export function readPatches(trialFolder: string): Record<string, FindingPatch> {
  const remedy = "Remove it. The trial's findings will then show no patch.";
  return readStored(join(trialFolder, TRIAL_FILES.patch), PatchFile, remedy)?.findings ?? {};
}

export function writePatches(trialFolder: string, findings: Record<string, FindingPatch>): void {
  writeStored(join(trialFolder, TRIAL_FILES.patch), { format: 1, findings });
}
