import type { RowDetails } from "../record/formats/score.ts";
import { type AlignedTrial, alignTrial } from "./aligned-trial.ts";
import type { TrialBlame } from "./blamed.ts";
import { outcomesOf } from "./completion.ts";
import type { Evidence } from "./evidence.ts";
import {
  type CountedFailure,
  type CountedIteration,
  type ExcusedFailure,
  iterationsOf,
} from "./iterations/iterations.ts";
import { type Measured, measuresOf } from "./measures.ts";
import type { PagesRead } from "./pages-read.ts";
import { rulingsOf } from "./rulings.ts";
import { type TrialWarning, trialWarningsOf } from "./warnings.ts";

/** A row of `score` before it is worded, and without its blame. */
export interface TrialRow extends RowDetails, Measured {
  iterationList: CountedFailure[];
  uncountedFailures: ExcusedFailure[];
}

interface RowAndWarnings {
  row: TrialRow;
  warnings: TrialWarning[];
}

/** What is kept of a trial once findings/ has added the blame. */
export type TrialScore = RowAndWarnings &
  TrialBlame & {
    read: PagesRead | null;
    /** In a report on several agents or models: the label of the one that made it. */
    builtBy?: string;
  };

/** The columns of one trial, each with its source. `aligned` and `counted` are what blame starts from. */
export function scoreTrial(
  evidence: Evidence,
): RowAndWarnings & { aligned: AlignedTrial; counted: CountedIteration[] } {
  const { trial, log, history, transcript, review, coverage } = evidence;
  const aligned = alignTrial(evidence);
  const iterations = iterationsOf(aligned, review?.causes ?? {});
  const { counted, uncounted } = iterations;
  const measured = measuresOf({ ...evidence, ...iterations });
  const { arm, mode, docs, ...figures } = log;
  const person = (role: keyof RowDetails["people"]): string | null => review?.people[role].trim() || null;

  const row: TrialRow = {
    trial,
    arm,
    mode,
    ...measured,
    ...figures,
    scenario: coverage?.scenario ?? null,
    ...(coverage?.task !== undefined && { task: coverage.task }),
    iterationList: counted.map(({ iteration }) => iteration),
    iterationsLowerBound:
      measured.iterations !== null &&
      (transcript?.cutOff === true ||
        transcript?.callsKnown === false ||
        aligned.join.unplaced > 0 ||
        (docs !== null && history === null)),
    uncountedFailures: uncounted,
    transcripts: transcript?.files ?? [],
    people: { built: person("built"), ran: person("ran"), judged: person("judged") },
    probes: review?.probes ?? null,
    caveats: review?.caveats.split("\n").flatMap((line) => line.trim() || []) ?? [],
  };
  if (review) {
    const failures = [...row.iterationList, ...uncounted];
    row.review = rulingsOf(review, outcomesOf(evidence), failures, row.time?.confirmedMs ?? null);
  }
  return { row, warnings: trialWarningsOf(evidence, row, aligned.join.unplaced), aligned, counted };
}
