import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { HARBOR_FILES, HarborGrade } from "../formats/harbor.ts";
import { readStored } from "../stored-json.ts";
import { RESULTS_FILES, trialFolderOf } from "../trial-paths.ts";
import { readAttemptsFile } from "./attempts-file.ts";

/** Those of these trials' folders that whoever ran the attempt recorded as contaminated: `pdesk run`, or Harbor's verifier. */
export function contaminatedTrials(folders: readonly string[]): Set<string> {
  const results = new Set(folders.map((folder) => resolve(folder, "../..")));
  const ofRuns = new Set([...results].flatMap(contaminatedIn));
  return new Set(folders.filter((folder) => ofRuns.has(resolve(folder)) || isGradedContaminated(folder)));
}

function contaminatedIn(results: string): string[] {
  if (!Object.values(RESULTS_FILES).every((name) => existsSync(join(results, name)))) return [];
  return readAttemptsFile(join(results, RESULTS_FILES.attempts)).rows.flatMap(
    ({ attempt: { log, contamination } }) =>
      log && contamination?.length ? trialFolderOf(resolve(results, log)) : [],
  );
}

function isGradedContaminated(folder: string): boolean {
  const beside = dirname(resolve(folder));
  if (resolve(folder) !== trialFolderOf(join(beside, HARBOR_FILES.log))) return false;
  const grade = readStored(join(beside, HARBOR_FILES.grade), HarborGrade, "Restore it, or move it aside.");
  return (grade?.contamination?.length ?? 0) > 0;
}
