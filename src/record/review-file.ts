import { join } from "node:path";
import { Review } from "./formats/review.ts";
import { readStored, writeStored } from "./stored-json.ts";
import { TRIAL_FILES } from "./trial-paths.ts";

export function readReview(trialFolder: string): Review | undefined {
  return readStored(
    join(trialFolder, TRIAL_FILES.review),
    Review,
    "Restore it, or remove it and review the trial again.",
  );
}

export function writeReview(trialFolder: string, review: Review): void {
  writeStored(join(trialFolder, TRIAL_FILES.review), review);
}
