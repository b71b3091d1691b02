import { leftNoApp } from "../../record/formats/attempt.ts";
import type { Judged } from "./judge.ts";
import { remarksOf } from "./remarks.ts";
import type { Hint } from "./report-format.ts";
import { byTask } from "./tallies.ts";

const CHECKS_NAMED = 3;

export type FailurePattern = Exclude<Hint["kind"], "check">;

type Clue =
  | { kind: FailurePattern; attempts: number }
  /** `observed` is what the check saw in the first attempt that failed it. */
  | { kind: "check"; check: string; observed?: string; attempts: number };

export type HintData = Pick<Hint, "arm" | "task" | "of"> & Clue;

const PATTERNS: [FailurePattern, (attempt: Judged) => boolean][] = [
  ["no_app", ({ row, status }) => status === "fail" && leftNoApp(row)],
  ["definition", ({ row, status }) => row.claim === "failed" && status === "fail" && !leftNoApp(row)],
  ["false_positive", (attempt) => isFalsePositive(attempt) && !leftNoApp(attempt.row)],
  ["false_negative", isFalseNegative],
  ["timeout", ({ row, status }) => row.timedOut === true && status === "fail"],
];

/** It claimed done, and a check failed. An attempt that failed only by running out of time is not one. */
export function isFalsePositive({ row, status, reviewed }: Judged): boolean {
  const onlyLate =
    !reviewed && row.timedOut === true && !row.checks?.some((check) => check.status === "fail");
  return row.claim === "done" && status === "fail" && !onlyLate;
}

export function isFalseNegative({ row, status }: Judged): boolean {
  return row.claim === "failed" && status === "pass";
}

/** Where to start reading each task's failures. */
export function hintsOf(arm: string, scored: readonly Judged[]): HintData[] {
  return [...byTask(scored)].flatMap(([task, attempts]) => {
    const patterns = PATTERNS.map(([kind, fits]) => ({ kind, attempts: attempts.filter(fits).length }));
    return [...patterns, ...failedChecks(attempts)]
      .filter((hint) => hint.attempts > 0)
      .map((hint) => ({ arm, task, ...hint, of: attempts.length }));
  });
}

function failedChecks(attempts: readonly Judged[]): Clue[] {
  const failedIn = ({ row, status, reviewed }: Judged): NonNullable<Judged["row"]["checks"]> =>
    status === "fail" && !reviewed ? (row.checks?.filter((check) => check.status === "fail") ?? []) : [];
  return remarksOf(attempts, (attempt) => failedIn(attempt).map(({ name }) => name))
    .slice(0, CHECKS_NAMED)
    .map(({ text: name, attempts: { length } }) => {
      const observed = attempts.flatMap(failedIn).find((check) => check.name === name)?.observed;
      return { kind: "check", check: name, observed, attempts: length };
    });
}
