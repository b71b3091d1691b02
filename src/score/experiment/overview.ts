import { leftNoApp } from "../../record/formats/attempt.ts";
import type { Arm } from "../../record/formats/experiment.ts";
import { type Caveat, caveatsOf } from "./caveats.ts";
import type { Judged } from "./judge.ts";
import { labelOf } from "./judge.ts";
import type { Side } from "./matchup.ts";
import { type Shared, sharedBy } from "./remarks.ts";
import { controlIn, type JudgedRun, recordedArm } from "./run.ts";

/** The first thing that went wrong in a failed attempt. */
export type FirstFailure = { code: "no_app" | "timeout" } | { code: "check"; name: string };

/** What the plain answers need to know of an arm, besides its figures. */
export interface ArmOverview {
  /** Its inputs and its control's, where an experiment recorded them. */
  inputs?: Arm;
  control?: Arm;
  /** The commonest first. An attempt that records no cause is in none. */
  firstFailures: Shared<FirstFailure>[];
  /** Its undetermined attempts that nothing has judged at all. */
  unchecked: number;
  caveats: Caveat[];
}

export function armOverview(side: Side): ArmOverview {
  const { run, arm, attempts } = side;
  return {
    inputs: recordedArm(run, arm),
    control: recordedArm(run, controlIn(run, arm)),
    firstFailures: sharedBy(attempts, firstFailure, labelOf),
    unchecked: attempts.filter(isUnchecked).length,
    caveats: caveatsOf([side]),
  };
}

function firstFailure({ row, status, score, reviewed }: Judged): FirstFailure[] {
  if (status !== "fail") return [];
  if (row.timedOut) return [{ code: "timeout" }];
  if (leftNoApp(row)) return [{ code: "no_app" }];
  const check = reviewed ? undefined : row.checks?.find((each) => each.status === "fail");
  const name = check?.name ?? score?.row.completion?.outcomes.find((each) => each.status === "fail")?.title;
  return name === undefined ? [] : [{ code: "check", name }];
}

function isUnchecked({ row, status, score, contaminated }: Judged): boolean {
  if (status !== "undetermined" || contaminated || !score) return false;
  return !row.checks?.length && !score.row.completion?.outcomes.some(({ judge }) => judge !== null);
}

/** The oldest first, or as they were named where one has no date. `began` is in milliseconds since the epoch. */
export function inOrderOfTime(runs: Iterable<JudgedRun>): { run: JudgedRun; began: number | null }[] {
  const dated = Array.from(new Set(runs), (run) => {
    const time = run.experiment?.createdAt ?? run.attempts.find(({ row }) => row.startedAt)?.row.startedAt;
    return { run, began: new Date(time ?? Number.NaN).toJSON() ? Number(time) : null };
  });
  return dated.every(({ began }) => began !== null)
    ? dated.sort((a, b) => Number(a.began) - Number(b.began))
    : dated;
}

/** The run that began last. Where some run has no date, it is the one that was named last. */
export function latestOf(runs: readonly JudgedRun[]): { run: JudgedRun; isDated: boolean } | undefined {
  const dated = inOrderOfTime(runs);
  const [run, isDated] = [dated.at(-1)?.run, dated.every(({ began }) => began !== null)];
  return run && { run, isDated };
}
