import type { ScoreRow } from "../record/formats/score.ts";
import { type AlignedTrial, alignTrial } from "./aligned-trial.ts";
import type { TrialBlame } from "./blamed.ts";
import { completionOf, outcomesOf } from "./completion.ts";
import type { Evidence } from "./evidence.ts";
import {
  type Counted,
  type CountedFailure,
  type ExcusedFailure,
  errorsByCause,
  iterationsOf,
} from "./iterations/iterations.ts";
import { wallTimeOf } from "./wall-time.ts";
import { type TrialWarning, trialWarningsOf } from "./warnings.ts";

/** A row of `score` before it is worded, and without its blame. */
export interface TrialRow extends Omit<ScoreRow, "iterationList" | "uncountedFailures" | "blame"> {
  iterationList: CountedFailure[];
  uncountedFailures: ExcusedFailure[];
}

interface Measured {
  row: TrialRow;
  warnings: TrialWarning[];
}

/** What is kept of a trial once findings/ has added the blame. */
export type TrialScore = Measured & TrialBlame;

/** The columns of one trial, each with its source. `aligned` and `counted` are what blame starts from. */
export function scoreTrial(evidence: Evidence): Measured & { aligned: AlignedTrial; counted: Counted[] } {
  const { trial, log, history, transcript, review, coverage } = evidence;
  const aligned = alignTrial(evidence);
  const { counted, uncounted, overruled } = iterationsOf(aligned, review?.causes ?? {});
  const iterationList = counted.map(({ iteration }) => iteration);
  // Where a format hides calls or their exit codes, finding no iteration does not show that there was none.
  const errors = transcript?.callsKnown || counted.length > 0 ? errorsByCause(iterationList) : null;
  const outcomes = outcomesOf(evidence);
  const { completion, source } = completionOf(outcomes);
  const time = wallTimeOf(evidence);
  const tokens = transcript?.tokens ? { ...transcript.tokens, costUsd: transcript.costUsd } : null;
  const { arm, mode, docs, ...figures } = log;
  const person = (role: keyof ScoreRow["people"]): string | null => review?.people[role].trim() || null;

  const row: TrialRow = {
    ...{ trial, arm, mode, time, tokens, docs, iterations: errors && counted.length, errors, completion },
    sources: {
      time: time && (time.confirmedMs === null ? "transcript" : "review"),
      tokens: tokens && "transcript",
      docs: docs && "log",
      iterations: errors && (overruled ? "review" : "transcript"),
      errors:
        errors &&
        (counted.length === 0 ? "transcript" : errors.confirmed < counted.length ? "proposed" : "review"),
      completion: source,
    },
    ...figures,
    scenario: coverage?.scenario ?? null,
    iterationList,
    iterationsLowerBound:
      errors !== null &&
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
  return { row, warnings: trialWarningsOf(evidence, row, aligned.join.unplaced), aligned, counted };
}
