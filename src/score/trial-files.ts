import { coverageFromManifest } from "../findings/manifest-coverage.ts";
import { latestCheck } from "../record/check-results.ts";
import { readCoverage } from "../record/coverage-file.ts";
import { readManifest } from "../record/manifest.ts";
import { readReview } from "../record/review-file.ts";
import { transcriptsIn } from "../record/transcripts/files.ts";
import { readTranscript } from "../record/transcripts/read.ts";
import type { Evidence } from "./gather.ts";
import { stepMaker } from "./iterations/step.ts";
import { vocabularyOf } from "./iterations/vocabulary.ts";

/** Adds what a trial's folder holds. Transcripts that were named take the place of the trial's own. */
export async function withTrialFiles(
  evidence: Evidence,
  folder: string | undefined,
  named: readonly string[],
): Promise<Evidence> {
  const stored = folder === undefined ? {} : storedIn(folder);
  const paths = named.length > 0 || folder === undefined ? named : transcriptsIn(folder);
  if (paths.length === 0) return { ...evidence, ...stored };
  const transcript = await readTranscript(
    paths,
    stepMaker(vocabularyOf(evidence.history ?? [], stored.coverage)),
  );
  return { ...evidence, ...stored, transcript, warnings: [...evidence.warnings, ...transcript.warnings] };
}

function storedIn(folder: string): Pick<Evidence, "coverage" | "withheld" | "check" | "review"> {
  const manifest = readManifest(folder);
  const coverage = readCoverage(folder) ?? coverageFromManifest(manifest);
  return { coverage, withheld: manifest?.withheld, check: latestCheck(folder), review: readReview(folder) };
}
