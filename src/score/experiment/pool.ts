import { changedInputName, differingInputs } from "../../record/runs/changed-inputs.ts";
import { usageError } from "../../system/error.ts";
import type { Judged } from "./judge.ts";
import type { JudgedRun } from "./run.ts";
import { byTask } from "./tallies.ts";
import { selectionWarnings, type Warning } from "./warnings.ts";

/** Several runs as one, where the user has asked for that. */
export function pooled(runs: readonly JudgedRun[]): JudgedRun[] {
  const [first] = runs;
  if (!first || runs.length === 1) return [...runs];
  const warnings: Warning[] = [
    { code: "pooled", runs: runs.length },
    ...runs.flatMap((run, index) => runs.slice(0, index).flatMap((earlier) => checkPoolable(earlier, run))),
  ];
  // Files that name no arm would otherwise each stay an arm of their own.
  const unnamed = runs.every(({ attempts }) => attempts.every(({ row }) => row.arm === undefined));
  const attempts = runs.flatMap((run) =>
    unnamed ? run.attempts.map((each) => ({ ...each, arm: "pooled" })) : run.attempts,
  );
  const arms = unnamed ? ["pooled"] : [...new Set(runs.flatMap((run) => run.arms))];
  return [{ ...first, experiment: null, parts: runs, arms, attempts, warnings }];
}

/** Refuses two runs of different experiments, or one run twice. Warns where it cannot tell. */
function checkPoolable(earlier: JudgedRun, run: JudgedRun): Warning[] {
  const [one, other] = [earlier.experiment?.inputs, run.experiment?.inputs];
  const changed = one && other ? differingInputs(one, other).map(changedInputName) : [];
  if (changed.length > 0) {
    const problem = `${earlier.path} and ${run.path} differ in ${changed.join("; ")}, and cannot be pooled.`;
    throw usageError("unlike_runs", problem, "Leave out --pool to see them side by side.");
  }
  const found = likeness(earlier.attempts, run.attempts);
  if (found === "same")
    throw usageError(
      "same_run",
      `${run.path} holds attempts that ${earlier.path} has too.`,
      "Name each run once.",
    );
  const warnings = selectionWarnings(earlier, run);
  if (found === "alike") warnings.push({ code: "pooled_alike", path: run.path, earlier: earlier.path });
  return warnings;
}

/**
 * Whether two sets of attempts are the same ones under another path. Equal statuses can come about twice, which gives
 * `alike`. Equal start times cannot, nor can token counts that vary from attempt to attempt.
 */
export function likeness(one: readonly Judged[], other: readonly Judged[]): "same" | "alike" | "different" {
  const key = ({ row: { task, attempt, status, tokens, startedAt } }: Judged): string =>
    JSON.stringify([task, attempt, status, tokens, startedAt]);
  const [fewer, more] = one.length <= other.length ? [one, other] : [other, one];
  const known = new Set(more.map(key));
  const shared = fewer.filter((attempt) => known.has(key(attempt)));
  if (shared.some(({ row }) => row.startedAt !== undefined)) return "same";
  if (shared.length === 0 || shared.length < fewer.length) return "different";
  const varied = [...byTask(shared).values()].some(
    (attempts) => new Set(attempts.flatMap(({ row }) => row.tokens ?? [])).size > 2,
  );
  return varied ? "same" : fewer.length === more.length ? "alike" : "different";
}
