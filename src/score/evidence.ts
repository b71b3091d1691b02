import type { CheckResult } from "../record/formats/check.ts";
import type { Coverage } from "../record/formats/coverage.ts";
import type { Review } from "../record/formats/review.ts";
import type { LogFigures } from "../record/formats/score.ts";
import type { Transcript } from "../record/formats/transcript.ts";
import type { TrialReader } from "../record/trial-reader.ts";
import { historyOf, type Moment } from "./history.ts";
import type { Step } from "./iterations/step.ts";
import { figuresOf, splitByArm } from "./log-tally.ts";
import { coverageFromManifest } from "./manifest-coverage.ts";
import { about, logWarnings, type TrialWarning } from "./warnings.ts";

/** All that was recorded of one trial, read once. Scoring it touches no file. */
export interface Evidence {
  /** For messages. */
  name: string;
  trial: string;
  /** Where its files are. */
  folder?: string;
  /** Its agent saw what could have given the answer away. */
  contaminated?: boolean;
  log: LogFigures;
  /** Null without a log, or with one too long to follow. */
  history: Moment[] | null;
  transcript?: Transcript<Step>;
  coverage?: Coverage;
  /** The pages that its arm does not serve. */
  withheld?: readonly string[];
  check?: CheckResult;
  review?: Review;
  warnings: TrialWarning[];
}

const NO_LOG: LogFigures = {
  arm: null,
  mode: null,
  docs: null,
  incomplete: false,
  access: null,
  api: null,
  environmentFaults: null,
  unresolvedLinks: [],
  runtime: null,
};

/** The evidence of each arm that a trial's log holds. Its other files are used only where there is one arm. */
export async function gatherEvidence(reader: TrialReader): Promise<Evidence[]> {
  const { name, trial, folder } = reader;
  if (!reader.log)
    return [await withFiles({ name, trial, log: NO_LOG, history: null, warnings: [] }, reader)];

  const { tallies, add } = splitByArm(name);
  const gaps = await reader.log(add);
  const hasFiles = folder !== undefined || reader.transcriptsNamed;
  const several = tallies.length > 1;
  const ofWholeLog = about(name, [...gaps, several && hasFiles && { code: "files_unused" }]);
  const arms = tallies.map((tally, index): Evidence => {
    const subject = several ? `${name} (${tally.arm})` : name;
    return {
      name: subject,
      trial,
      folder,
      log: figuresOf(tally, gaps.length > 0),
      history: tally.events && historyOf(tally.events),
      warnings: [...(index === 0 ? ofWholeLog : []), ...about(subject, logWarnings(tally, hasFiles))],
    };
  });
  const [first] = arms;
  return first && !several && hasFiles ? [await withFiles(first, reader)] : arms;
}

async function withFiles(evidence: Evidence, reader: TrialReader): Promise<Evidence> {
  const { manifest, check, review, coverage = coverageFromManifest(manifest) } = await reader.files();
  // A bare log needs neither the shell parser nor the HTML decoder that these bring.
  const { stepMaker } = await import("./iterations/step.ts");
  const { vocabularyOf } = await import("./iterations/vocabulary.ts");
  const transcript = await reader.transcript(stepMaker(vocabularyOf(evidence.history ?? [], coverage)));
  const ofTranscript = about(
    evidence.name,
    transcript?.warnings.map((text) => ({ code: "transcript", text })) ?? [],
  );
  const warnings = [...evidence.warnings, ...ofTranscript];
  return { ...evidence, coverage, withheld: manifest?.withheld, check, review, transcript, warnings };
}
