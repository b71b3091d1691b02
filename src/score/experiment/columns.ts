import { NO_APP_CHECK } from "../../record/formats/attempt.ts";
import type { Verdict } from "../../record/formats/check.ts";
import type { Range, Spread } from "../../record/formats/figures.ts";
import type { ArmReport, Columns, RepairFigures, VerdictCounts } from "../../record/formats/report.ts";
import type { Completion } from "../../record/formats/score.ts";
import { spreadOf } from "../statistics/intervals.ts";
import { sumOf } from "../statistics/sum.ts";
import type { Judged } from "./judge.ts";
import { costOf, docsOf, errorsOf, type Measure, outcomesPassedOf, tokensOf } from "./measures.ts";

function spread(attempts: readonly Judged[], measure: Measure, ceiling?: number): Spread | null {
  const values = attempts.flatMap((attempt) => measure(attempt) ?? []);
  return spreadOf(values, attempts.length - values.length, ceiling);
}

export function columnsOf(scored: readonly Judged[], agentMs: Measure): Columns {
  const passed = scored.filter(({ status }) => status === "pass");
  const outcomes = scored.flatMap((attempt) => outcomesPassedOf(attempt) ?? []);
  const most = outcomes.reduce((highest, { of }) => Math.max(highest, of), 0);
  // An undetermined attempt that was never checked must not lift the mean by being left out.
  const passedIn = (attempt: Judged): Range | null =>
    outcomesPassedOf(attempt) ??
    (attempt.status === "undetermined" && most > 0 ? { low: 0, high: most } : null);
  const outcomesAt = (end: "low" | "high"): Spread | null =>
    spread(scored, (attempt) => passedIn(attempt)?.[end] ?? null, most);
  const errors = (key: "docGap" | "apiLegibility" | "agentError" | "unattributed"): Spread | null =>
    spread(scored, (attempt) => errorsOf(attempt)?.[key] ?? null);
  return {
    agentMs: spread(scored, agentMs),
    checkedMs: spread(passed, ({ row }) => row.confirmedMs ?? null),
    reviewedMs: spread(passed, ({ score }) => score?.row.time?.confirmedMs ?? null),
    tokens: spread(scored, tokensOf),
    costUsd: spread(scored, costOf),
    fetches: spread(scored, (attempt) => docsOf(attempt)?.fetches ?? null),
    deadEnds: spread(scored, (attempt) => docsOf(attempt)?.deadEnds ?? null),
    iterations: spread(scored, (attempt) => (errorsOf(attempt) && attempt.score?.row.iterations) ?? null),
    docGap: errors("docGap"),
    apiLegibility: errors("apiLegibility"),
    agentError: errors("agentError"),
    unattributed: errors("unattributed"),
    outcomesPassed: outcomesAt("low"),
    outcomesPassedAtBest: scored.map(passedIn).some((range) => range && range.low < range.high)
      ? outcomesAt("high")
      : null,
  };
}

export function causesOf(scored: readonly Judged[]): ArmReport["causes"] {
  const known = scored.filter((attempt) => errorsOf(attempt) !== null);
  if (known.length === 0) return null;
  return {
    iterations: sumOf(known, ({ score }) => score?.row.iterations ?? 0),
    confirmed: sumOf(known, (attempt) => errorsOf(attempt)?.confirmed ?? 0),
  };
}

export function countsOf(verdicts: readonly string[]): VerdictCounts {
  const that = (wanted: Verdict): number => verdicts.filter((verdict) => verdict === wanted).length;
  return { pass: that("pass"), fail: that("fail"), undetermined: that("undetermined") };
}

/**
 * Every attempt counts for every outcome. Where none was judged, an attempt that left no app fails them all, and any other
 * that did not pass leaves them open. `beside` are the run's other attempts, which name the outcomes too.
 */
export function outcomesOf(scored: readonly Judged[], beside: readonly Judged[]): ArmReport["outcomes"] {
  const judgedIn = ({ score }: Judged): Completion["outcomes"] => score?.row.completion?.outcomes ?? [];
  const known = [...new Map(beside.flatMap(judgedIn).map((outcome) => [outcome.id, outcome])).values()];
  const unjudged = ({ status, row }: Judged): Verdict => {
    if (status === "pass") return "pass";
    return status === "fail" && row.checks?.[0]?.name === NO_APP_CHECK ? "fail" : "undetermined";
  };
  const all = scored.flatMap((attempt) =>
    attempt.score?.row.completion
      ? judgedIn(attempt)
      : known.map((outcome) => ({ ...outcome, status: unjudged(attempt) })),
  );
  return [...Map.groupBy(all, ({ id }) => id)]
    .sort(([a], [b]) => a - b)
    .map(([id, list]) => ({
      id,
      title: list[0]?.title ?? "",
      hard: list.some(({ hard }) => hard),
      ...countsOf(list.map(({ status }) => status)),
    }));
}

/** A review judges the last submission, which is also the first where there was no repair. */
export function repairsOf(scored: readonly Judged[]): RepairFigures | null {
  const recorded = scored.flatMap(({ row: { repairs }, status, reviewed }) => {
    if (!repairs) return [];
    if (!reviewed) return [repairs];
    return [{ ...repairs, final: status, firstPass: repairs.rounds === 0 ? status : repairs.firstPass }];
  });
  if (recorded.length === 0) return null;
  return {
    firstPass: countsOf(recorded.map(({ firstPass }) => firstPass)),
    rounds: spread(scored, ({ row }) => row.repairs?.rounds ?? null),
    ownAttempts: spread(scored, ({ row }) => row.repairs?.ownAttempts ?? null),
    final: countsOf(recorded.map(({ final }) => final)),
  };
}
