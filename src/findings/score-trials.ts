import type { MergedFinding } from "../record/formats/finding.ts";
import { oneRowOnly, trialReaders } from "../record/trial-reader.ts";
import { type Evidence, gatherEvidence } from "../score/evidence.ts";
import { pagesReadIn } from "../score/pages-read.ts";
import { scoreTrial, type TrialScore } from "../score/score-trial.ts";
import { type ScoreWarning, warningsAcross } from "../score/warnings.ts";
import { findingsAcross } from "./across-trials.ts";
import { blameOf } from "./blame.ts";
import type { Examined } from "./observed.ts";

/** A trial's evidence, with what its copy of the docs shows. */
export type ExaminedEvidence = Evidence & { examined?: Examined };

/** All that `score` found, before it is worded. */
export interface Scores {
  trials: { evidence: Evidence; score: TrialScore }[];
  warnings: ScoreWarning[];
  findings: MergedFinding[];
}

/** One piece of evidence for each arm of each log. With transcripts there is one: of the one log, or of them alone. */
export async function readEvidence(
  logs: readonly string[],
  transcripts: readonly string[] = [],
  heldText = 0,
): Promise<ExaminedEvidence[]> {
  const gathered: ExaminedEvidence[] = [];
  for (const reader of trialReaders(logs, transcripts)) {
    const arms = await gatherEvidence(reader, heldText);
    if (reader.transcriptsNamed && arms.length > 1)
      throw oneRowOnly(`${reader.name} holds ${arms.length} modes`);
    for (const evidence of arms) {
      // The parsers that this brings would slow the scoring of a bare log.
      const examined = evidence.docs && (await import("./observed.ts")).examine(evidence);
      gathered.push({ ...evidence, docs: undefined, examined });
    }
  }
  return gathered;
}

export function scoreAndBlame(evidence: ExaminedEvidence): TrialScore {
  const { row, warnings, aligned, counted } = scoreTrial(evidence);
  return {
    row,
    warnings,
    read: pagesReadIn(evidence),
    ...blameOf(evidence, aligned, counted, evidence.examined ?? { observed: [], read: [] }),
  };
}

export function scoreEvidence(gathered: readonly ExaminedEvidence[]): Scores {
  const trials = gathered.map((evidence) => ({ evidence, score: scoreAndBlame(evidence) }));
  const scores = trials.map(({ score }) => score);
  return {
    trials,
    warnings: [
      ...scores.flatMap(({ warnings }) => warnings),
      ...warningsAcross(scores.map(({ row }) => row)),
    ],
    findings: findingsAcross(scores),
  };
}

export async function scoreLogs(
  logs: readonly string[],
  transcripts: readonly string[] = [],
): Promise<Scores> {
  const gathered = await readEvidence(logs, transcripts);
  const folders = gathered.flatMap(({ folder }) => folder ?? []);
  if (folders.length === 0) return scoreEvidence(gathered);
  const contaminated = (await import("../record/runs/contaminated-trials.ts")).contaminatedTrials(folders);
  return scoreEvidence(
    gathered.map((each) => ({ ...each, contaminated: contaminated.has(each.folder ?? "") })),
  );
}
