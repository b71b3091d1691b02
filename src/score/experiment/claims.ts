import type { Judged } from "./judge.ts";

/** It claimed done, and a check failed. An attempt that failed only by running out of time is not one. */
export function isFalsePositive({ row, status, reviewed }: Judged): boolean {
  const onlyLate =
    !reviewed && row.timedOut === true && !row.checks?.some((check) => check.status === "fail");
  return row.claim === "done" && status === "fail" && !onlyLate;
}

export function isFalseNegative({ row, status }: Judged): boolean {
  return row.claim === "failed" && status === "pass";
}
