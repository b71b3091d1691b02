import { findingsAcross } from "../../findings/across-trials.ts";
import type { MergedFinding } from "../../record/formats/finding.ts";
import { changedInputName, changedInputs } from "../../record/runs/changed-inputs.ts";
import type { ArmData } from "../../score/experiment/arm-report.ts";
import { inOrderOfTime } from "../../score/experiment/overview.ts";
import type { JudgedRun } from "../../score/experiment/run.ts";
import { type TotalCost, totalCostOf } from "../../score/experiment/total-cost.ts";
import type { Report } from "./json.ts";

/** One of several runs, beside the one before it. */
export interface TrendStep {
  path: string;
  /** Milliseconds since the epoch. Null where the run does not record when it began. */
  began: number | null;
  /** Each under the name that it has in its own run. */
  arms: ArmData[];
  total: TotalCost;
  /** Null where no trial of it could have shown one. */
  findings: MergedFinding[] | null;
  /** Against the latest run before it that could have shown a finding. */
  came: MergedFinding[];
  went: MergedFinding[];
  /** The inputs that differ from the run before. Null for the first, and where either does not record them. */
  changed: string[] | null;
  /** Its tasks or its agents are not those of the run before, so the two rates do not measure the same thing. */
  unlike: ("tasks" | "agents")[];
}

/** Empty for a single run. */
export function trendOf({ sides, arms }: Pick<Report, "sides" | "arms">): TrendStep[] {
  const dated = inOrderOfTime(sides.map(({ run }) => run));
  if (dated.length < 2) return [];
  let earlier: MergedFinding[] | null = null;
  return dated.map(({ run, began }, at): TrendStep => {
    const scores = run.attempts.flatMap(({ score, hasDocs, contaminated }) =>
      score && hasDocs && !contaminated ? score : [],
    );
    const findings = scores.length > 0 ? findingsAcross(scores) : null;
    const [came, went] =
      findings && earlier ? [notIn(findings, earlier), notIn(earlier, findings)] : [[], []];
    earlier = findings ?? earlier;
    const before = dated[at - 1]?.run;
    const [old, inputs] = [before?.experiment?.inputs, run.experiment?.inputs];
    return {
      ...{ path: run.path, began, findings, came, went },
      arms: sides.flatMap((side, index) =>
        side.run === run && arms[index] ? { ...arms[index], name: side.arm } : [],
      ),
      total: totalCostOf(run.attempts, run.hasSetAside),
      changed: old && inputs ? changedInputs(old, inputs).map(changedInputName) : null,
      unlike: before ? unlikeIn(before, run) : [],
    };
  });
}

function notIn(findings: readonly MergedFinding[], others: readonly MergedFinding[]): MergedFinding[] {
  const known = new Set(others.map(({ id }) => id));
  return findings.filter(({ id }) => !known.has(id));
}

function unlikeIn(one: JudgedRun, other: JudgedRun): TrendStep["unlike"] {
  const differ = (of: (run: JudgedRun) => unknown): boolean => !Bun.deepEquals(of(one), of(other));
  const areRecorded = one.experiment !== null && other.experiment !== null;
  const tasks =
    differ(({ attempts }) => new Set(attempts.map(({ row }) => row.task))) ||
    (areRecorded &&
      differ(
        ({ experiment }) =>
          new Set(experiment?.inputs.tasks.map(({ prompt, digest }) => `${digest} ${prompt}`)),
      ));
  const agents =
    areRecorded &&
    differ(
      ({ experiment }) =>
        new Set(
          experiment?.inputs.arms.map(({ agent }) => JSON.stringify(agent?.about ?? experiment.inputs.agent)),
        ),
    );
  return [...(tasks ? (["tasks"] as const) : []), ...(agents ? (["agents"] as const) : [])];
}
