import type { Range } from "../../record/formats/figures.ts";
import type { DocsProfile, ErrorsByCause } from "../../record/formats/score.ts";
import type { Judged } from "./judge.ts";

/** An attempt's exact figure. A lower bound is not one, and gives null. */
export type Measure = (attempt: Judged) => number | null;

/** Exact or not. */
export const leastTokensOf: Measure = ({ row, score }) => score?.row.tokens?.total ?? row.tokens ?? null;

export const tokensOf: Measure = (attempt) =>
  attempt.row.tokensLowerBound || attempt.score?.row.tokens?.lowerBound ? null : leastTokensOf(attempt);

export const costOf: Measure = ({ row, score }) =>
  row.tokensLowerBound || score?.row.tokens?.lowerBound
    ? null
    : (score?.row.tokens?.costUsd ?? row.costUsd ?? null);

/** The runner's clock and a transcript's start at different moments, so all the attempts go by one of them. */
export function agentClock(attempts: readonly Judged[]): Measure {
  const byRunner: Measure = ({ row }) => row.agentMs ?? null;
  const byTranscript: Measure = ({ row, score }) =>
    // With repairs, a transcript's span takes in the checks between them.
    score?.row.time?.lowerBound === false && !row.repairs?.rounds ? score.row.time.agentMs : null;
  const known = (measure: Measure): number => attempts.filter((attempt) => measure(attempt) !== null).length;
  return known(byRunner) > known(byTranscript) ? byRunner : byTranscript;
}

export function docsOf({ score, hasDocs }: Judged): DocsProfile | null {
  return hasDocs && score?.row.incomplete === false ? score.row.docs : null;
}

export function errorsOf({ score }: Judged): ErrorsByCause | null {
  return score?.row.iterationsLowerBound === false ? score.row.errors : null;
}

/** A scenario's outcomes, or a corpus task's checks. The ends differ by those that are undetermined. */
export function outcomesPassedOf({ row, score }: Judged): (Range & { of: number }) | null {
  const judged = score?.row.completion?.outcomes ?? row.checks ?? [];
  if (judged.length === 0) return null;
  const that = (wanted: string): number => judged.filter(({ status }) => status === wanted).length;
  return { low: that("pass"), high: judged.length - that("fail"), of: judged.length };
}
