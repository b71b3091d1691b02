import type { Hint } from "../../record/formats/report.ts";
import { isFalseNegative, isFalsePositive } from "./claims.ts";
import type { Judged } from "./judge.ts";
import { remarksOf } from "./remarks.ts";
import { byTask } from "./tallies.ts";

const CHECKS_NAMED = 3;

const PATTERNS: (Pick<Hint, "kind" | "text"> & { fits(attempt: Judged): boolean })[] = [
  {
    kind: "definition",
    fits: ({ row, status }) => row.claim === "failed" && status === "fail",
    text: "The agent and the checks both said failed. The task's definition may be at fault: see that it can be done as written.",
  },
  {
    kind: "false_positive",
    fits: isFalsePositive,
    text: "The agent claimed done (a command does so by exiting 0) and a check failed. It lacked a fact or did not test its work, or the check wants what the prompt does not ask for.",
  },
  {
    kind: "false_negative",
    fits: isFalseNegative,
    text: "The agent claimed failure and the checks passed. The checks may be too weak.",
  },
  {
    kind: "timeout",
    fits: ({ row, status }) => row.timedOut === true && status === "fail",
    text: "Time ran out. See whether the agent was stuck or only slow before you raise the limit.",
  },
];

/** Where to start reading each task's failures. */
export function hintsOf(arm: string, scored: readonly Judged[]): Hint[] {
  return [...byTask(scored)].flatMap(([task, attempts]) => {
    const patterns = PATTERNS.map(({ kind, text, fits }) => ({
      kind,
      text,
      attempts: attempts.filter(fits).length,
    }));
    return [...patterns, ...failedChecks(attempts)]
      .filter((hint) => hint.attempts > 0)
      .map((hint) => ({ arm, task, ...hint, of: attempts.length }));
  });
}

function failedChecks(attempts: readonly Judged[]): Pick<Hint, "kind" | "text" | "attempts">[] {
  const failedIn = ({ row, status, reviewed }: Judged): NonNullable<Judged["row"]["checks"]> =>
    status === "fail" && !reviewed ? (row.checks?.filter((check) => check.status === "fail") ?? []) : [];
  return remarksOf(attempts, (attempt) => failedIn(attempt).map(({ name }) => name))
    .slice(0, CHECKS_NAMED)
    .map(({ text: name, attempts: { length } }) => {
      const seen = attempts.flatMap(failedIn).find((check) => check.name === name)?.observed;
      return { kind: "check", text: seen ? `${name} (first seen: ${seen})` : name, attempts: length };
    });
}
