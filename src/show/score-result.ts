import type { Scores } from "../findings/score-trials.ts";
import type { Scored, ScoreRow } from "../record/formats/score.ts";
import type { TrialScore } from "../score/score-trial.ts";
import { causeEvidenceText, UNCOUNTED_REASONS, wordedFailure, wordedPageToFix } from "./blame-sentences.ts";
import { scoreWarningText } from "./score-warnings.ts";
import { timelineOf } from "./timeline.ts";

/** Puts a sentence in the place of every code. The result is what `--json` prints, and what every other output draws. */
export function wordedScores({ trials, warnings, pagesToFix }: Scores): Scored {
  const rows = trials.map(({ score }) => wordedRow(score));
  return {
    result: {
      format: 1,
      warnings: warnings.map(scoreWarningText),
      rows,
      pagesToFix: pagesToFix.map(wordedPageToFix),
    },
    timelines: () => rows.map((row, index) => timelineOf(trials[index]?.evidence.history ?? [], row)),
  };
}

function wordedRow({ row, blamed, followed }: TrialScore): ScoreRow {
  const { transcripts, people, probes, caveats, ...figures } = row;
  return {
    ...figures,
    iterationList: row.iterationList.map(({ proposal: { cause, evidence }, ...iteration }) => ({
      ...iteration,
      proposal: { cause, evidence: causeEvidenceText(evidence) },
    })),
    uncountedFailures: row.uncountedFailures.map((failure) => ({
      ...failure,
      reason: UNCOUNTED_REASONS[failure.reason],
    })),
    blame: followed ? blamed.map(wordedFailure) : null,
    ...{ transcripts, people, probes, caveats },
  };
}
