import type { Scores } from "../findings/score-trials.ts";
import type { FailureBlame } from "../record/formats/blame.ts";
import type { Iteration, UncountedFailure } from "../record/formats/iteration.ts";
import type { RowDetails } from "../record/formats/score.ts";
import type { TimelineEntry } from "../record/formats/timeline.ts";
import type { Measured } from "../score/measures.ts";
import type { TrialScore } from "../score/score-trial.ts";
import { causeEvidenceText, UNCOUNTED_REASONS, wordedFailure } from "./blame-sentences.ts";
import { type FindingsJson, findingsAsJson } from "./findings/pages-to-fix.ts";
import { scoreWarningText } from "./score-warnings.ts";
import { timelineOf } from "./timeline.ts";

/** One trial in one arm. */
export interface ScoreRow extends RowDetails, Measured {
  iterationList: Iteration[];
  uncountedFailures: UncountedFailure[];
  /** Null without a log, or with one too long to follow. */
  blame: FailureBlame[] | null;
}

/** What `score --json` prints. */
export interface ScoreResult extends FindingsJson {
  format: 1;
  warnings: string[];
  rows: ScoreRow[];
}

/** A result with what only a page can show: a timeline for each row. */
export interface Scored {
  result: ScoreResult;
  timelines(): TimelineEntry[][];
}

/** Puts a sentence in the place of every code. The result is what `--json` prints, and what every other output draws. */
export function wordedScores({ trials, warnings, findings }: Scores): Scored {
  const rows = trials.map(({ score }) => wordedRow(score));
  return {
    result: {
      format: 1,
      warnings: warnings.map(scoreWarningText),
      rows,
      ...findingsAsJson(findings),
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
