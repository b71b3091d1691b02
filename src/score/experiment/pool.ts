import { differingInputs } from "../../record/runs/changed-inputs.ts";
import { likeness } from "../../record/runs/copies.ts";
import type { Run } from "../../record/runs/read-runs.ts";
import { usageError } from "../../system/error.ts";
import { selectionWarnings } from "./matchup-warnings.ts";

/** Several runs as one, where the user has asked for that. */
export function pooled(runs: readonly Run[]): Run[] {
  const [first] = runs;
  if (!first || runs.length === 1) return [...runs];
  const warnings = [`${runs.length} runs are pooled, as if their attempts were made in one.`];
  for (const [index, run] of runs.entries()) {
    for (const earlier of runs.slice(0, index)) {
      const [one, other] = [earlier.experiment?.inputs, run.experiment?.inputs];
      const differences = one && other ? differingInputs(one, other) : [];
      if (differences.length > 0) {
        const problem = `${earlier.path} and ${run.path} differ in ${differences.join("; ")}, and cannot be pooled.`;
        throw usageError("unlike_runs", problem, "Leave out --pool to see them side by side.");
      }
      warnings.push(...selectionWarnings(earlier, run));
      const found = likeness(earlier.attempts, run.attempts);
      if (found === "same")
        throw usageError(
          "same_run",
          `${run.path} holds attempts that ${earlier.path} has too.`,
          "Name each run once.",
        );
      if (found === "alike")
        warnings.push(`${run.path} has the same rows as ${earlier.path}. If it is a copy, they count twice.`);
    }
  }
  // Files that name no arm would otherwise each stay an arm of their own.
  const unnamed = runs.every(({ attempts }) => attempts.every(({ row }) => row.arm === undefined));
  const attempts = runs.flatMap((run) =>
    unnamed ? run.attempts.map((each) => ({ ...each, arm: "pooled" })) : run.attempts,
  );
  const arms = unnamed ? ["pooled"] : [...new Set(runs.flatMap((run) => run.arms))];
  return [{ ...first, experiment: null, parts: runs, arms, attempts, warnings }];
}
