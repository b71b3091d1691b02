import { EXPERIMENT_FILE } from "../system/disk-paths.ts";

/** What pdesk stores about a trial at the top of its folder. */
export const TRIAL_FILES = {
  manifest: "manifest.json",
  review: "review.json",
  patch: "patch.json",
  debrief: "debrief.json",
  coverage: "coverage.json",
  fingerprints: "fingerprints.json",
  docs: "docs.jsonl",
  describedApi: "described-api.json.gz",
} as const;

/** In the record of a round: what the agent printed that was not JSON. */
export const PRINTED_TEXT = "stdout.txt";

/** The folder, in a trial's, for work that could not be sealed. */
export const UNSEALED = "unsealed";

/** Beside a submission's app: what it changed of its starter, as a patch. */
export const CHANGES_FILE = "changes.diff";

/** What `pdesk run` stores at the top of a results folder. */
export const RESULTS_FILES = { experiment: EXPERIMENT_FILE, attempts: "attempts.jsonl" } as const;

/** The folder, in a results folder, for trials that a stopped run left unfinished. */
export const SET_ASIDE = "set-aside";

/** `NAME.log` keeps everything else about its trial in `NAME.trial`. */
export function trialFolderOf(logPath: string): string {
  return `${logPath.replace(/\.log$/i, "")}.trial`;
}
