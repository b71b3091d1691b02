import { leftNoApp } from "../../record/formats/attempt.ts";
import type { VerdictStatus } from "../../record/formats/check.ts";
import type { Range, Spread } from "../../record/formats/figures.ts";
import type { Completion } from "../../record/formats/score.ts";
import { FIGURES, type FigureKey, ifAllIterationsFound } from "../measures.ts";
import { spreadOf } from "../statistics/intervals.ts";
import { sumOf } from "../statistics/sum.ts";
import type { Judged } from "./judge.ts";
import { type NumberOf, numberReaders, type RangeOf, rangeReader } from "./measures.ts";
import type { ArmReport, RepairFigures, VerdictCounts } from "./report-format.ts";
import { byTask } from "./tallies.ts";

/** Each figure of the table of measures, over an arm's attempts. One with no evidence is null. */
export type Columns = Record<FigureKey, Spread | null>;

/** `compared` are the scored attempts of every arm that is shown beside this one. */
export function columnsOf(scored: readonly Judged[], compared: readonly Judged[]): Columns {
  const passed = scored.filter(({ status }) => status === "pass");
  const spreads = FIGURES.map(({ key, column, figure }) => [
    key,
    "range" in figure
      ? spreadAtEnd(scored, rangeReader(column, figure), figure.end)
      : spread(figure.passesOnly ? passed : scored, numberReaders(column, figure, compared).exact),
  ]);
  return Object.fromEntries(spreads);
}

function spread(attempts: readonly Judged[], numberOf: NumberOf, ceiling?: number): Spread | null {
  const values = attempts.flatMap((attempt) => numberOf(attempt) ?? []);
  return spreadOf(values, attempts.length - values.length, ceiling);
}

function spreadAtEnd(scored: readonly Judged[], rangeOf: RangeOf, end: keyof Range): Spread | null {
  const most = scored.reduce((highest, attempt) => Math.max(highest, rangeOf(attempt)?.of ?? 0), 0);
  // An undetermined attempt that was never checked must not lift the mean by being left out.
  const possible = (attempt: Judged): Range | null =>
    rangeOf(attempt) ?? (attempt.status === "undetermined" && most > 0 ? { low: 0, high: most } : null);
  if (end === "high" && !scored.map(possible).some((range) => range && range.low < range.high)) return null;
  return spread(scored, (attempt) => possible(attempt)?.[end] ?? null, most);
}

export function causesOf(scored: readonly Judged[]): ArmReport["causes"] {
  const known = scored.flatMap((attempt) =>
    ifAllIterationsFound(attempt.score?.row.errors ?? null, attempt) ? (attempt.score?.row ?? []) : [],
  );
  if (known.length === 0) return null;
  return {
    iterations: sumOf(known, ({ iterations }) => iterations ?? 0),
    confirmed: sumOf(known, ({ errors }) => errors?.confirmed ?? 0),
  };
}

export function countsOf(verdicts: readonly string[]): VerdictCounts {
  const that = (wanted: VerdictStatus): number => verdicts.filter((verdict) => verdict === wanted).length;
  return { pass: that("pass"), fail: that("fail"), undetermined: that("undetermined") };
}

/**
 * Every attempt counts for every outcome of its task. Where none was judged, an attempt that left no app fails them all, and any other
 * that did not pass leaves them open. `beside` are the run's other attempts, which name the outcomes too.
 */
export function outcomesOf(scored: readonly Judged[], beside: readonly Judged[]): ArmReport["outcomes"] {
  const others = byTask(beside);
  return [...byTask(scored)].flatMap(([id, own]) => {
    const ofTask = others.get(id) ?? [];
    const task = ofTask.find(({ score }) => score)?.score?.row.task;
    return outcomesOfTask(own, ofTask).map((outcome) =>
      task === undefined ? outcome : { task, ...outcome },
    );
  });
}

function outcomesOfTask(scored: readonly Judged[], beside: readonly Judged[]): ArmReport["outcomes"] {
  const judgedIn = ({ score }: Judged): Completion["outcomes"] => score?.row.completion?.outcomes ?? [];
  const known = [...new Map(beside.flatMap(judgedIn).map((outcome) => [outcome.id, outcome])).values()];
  const unjudged = ({ status, row }: Judged): VerdictStatus => {
    if (status === "pass") return "pass";
    return status === "fail" && leftNoApp(row) ? "fail" : "undetermined";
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
