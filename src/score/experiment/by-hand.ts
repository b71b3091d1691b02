import type { Attempt } from "../../record/formats/attempt.ts";
import type { Evidence } from "../evidence.ts";
import type { TrialScore } from "../score-trial.ts";
import { type Judged, verdictOf } from "./judge.ts";
import type { JudgedRun } from "./run.ts";

/** Trials made by hand, as the attempts of one run. One that nobody has checked is undetermined, and so no fail. */
export function runOfTrials(trials: readonly { evidence: Evidence; score: TrialScore }[]): JudgedRun {
  const numbers = new Map<string, number>();
  const attempts = trials.map(({ score, evidence }): Judged => {
    const { contaminated } = evidence;
    const { completion, sources, scenario, docs, trial } = score.row;
    // A transcript that stands alone names no arm, and trials of two scenarios are never at one task.
    const arm = score.row.arm ?? trial;
    const task = score.row.task ?? scenario ?? "task";
    const attempt = (numbers.get(`${arm}\n${task}`) ?? 0) + 1;
    numbers.set(`${arm}\n${task}`, attempt);
    const verdict = completion ? verdictOf(completion) : "undetermined";
    const row: Attempt = { task, arm, attempt, status: verdict };
    return {
      ...{ row, arm, score, evidence, notes: [] },
      status: contaminated ? "undetermined" : verdict,
      ...(contaminated && { contaminated: verdict }),
      reviewed: sources.completion?.includes("review") ?? false,
      hasDocs: docs !== null && docs.surfaces.offered?.length !== 0,
    };
  });
  const arms = [...new Set(attempts.map(({ arm }) => arm))];
  return { path: "", identity: "", experiment: null, arms, attempts, warnings: [] };
}
