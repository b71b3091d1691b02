import { type Blamed, findingsOf } from "../findings/findings.ts";
import { type PageVersion, versionsServed } from "../findings/versions.ts";
import type { ScoreRow } from "../record/formats/score.ts";
import { completionOf, outcomesOf } from "./completion.ts";
import type { Evidence } from "./gather.ts";
import { errorsByCause, iterationsOf } from "./iterations/iterations.ts";
import { runOf } from "./run.ts";
import { runCaveats } from "./run-caveats.ts";
import { wallTimeOf } from "./wall-time.ts";

export interface TrialScore {
  row: ScoreRow;
  warnings: string[];
  blamed: Blamed[];
  /** By path. Empty in an arm that lacks docs on purpose, and for a contaminated attempt. */
  pages: ReadonlyMap<string, PageVersion>;
  spentExact: boolean;
}

/** The six columns of one trial, each with its source, and the blame for what failed. */
export function scoreTrial(evidence: Evidence): TrialScore {
  const { trial, log, history, transcript, review, coverage } = evidence;
  const run = runOf(evidence);
  const { counted, uncounted, overruled } = iterationsOf(run, review?.causes ?? {});
  const iterationList = counted.map(({ iteration }) => iteration);
  // Where a format hides calls or their exit codes, finding no iteration does not show that there was none.
  const errors = transcript?.callsKnown || counted.length > 0 ? errorsByCause(iterationList) : null;
  const outcomes = outcomesOf(evidence);
  const { completion, source } = completionOf(outcomes);
  const time = wallTimeOf(evidence);
  const tokens = transcript?.tokens ? { ...transcript.tokens, costUsd: transcript.costUsd } : null;
  const blamed = history ? findingsOf(run, outcomes, counted, evidence) : [];
  const handicap =
    run.offered?.length === 0
      ? "serves no docs"
      : evidence.withheld && `withholds ${evidence.withheld.join(", ")}`;
  const excuse = evidence.contaminated ? "the attempt is contaminated" : handicap && `this arm ${handicap}`;
  if (excuse) for (const { finding } of blamed) finding.excused = excuse;
  const { arm, mode, docs, ...figures } = log;
  const person = (role: keyof ScoreRow["people"]): string | null => review?.people[role].trim() || null;

  const row: ScoreRow = {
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
        run.join.unplaced > 0 ||
        (docs !== null && history === null)),
    uncountedFailures: uncounted,
    blame: history && blamed.map(({ finding }) => finding),
    transcripts: transcript?.files ?? [],
    people: { built: person("built"), ran: person("ran"), judged: person("judged") },
    probes: review?.probes ?? null,
    caveats: review?.caveats.split("\n").flatMap((line) => line.trim() || []) ?? [],
  };
  const notes = [
    ...(evidence.contaminated ? ["the attempt is contaminated, so it shows nothing about the docs."] : []),
    ...runCaveats(evidence, row, run.join.unplaced),
  ].map((note) => `${evidence.name}: ${note}`);
  return {
    row,
    warnings: [...evidence.warnings, ...notes],
    blamed,
    pages: excuse ? new Map() : versionsServed(run),
    spentExact: transcript?.spentExact ?? true,
  };
}
