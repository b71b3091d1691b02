import type { TrialReview } from "../../record/formats/score.ts";
import type { TrialScore } from "../score-trial.ts";
import { chanceOf } from "../statistics/chance.ts";
import { holm } from "../statistics/holm.ts";
import { usualK } from "../statistics/pass-hat-k.ts";
import { type ArmData, armReport } from "./arm-report.ts";
import { type Caveat, caveatsOf } from "./caveats.ts";
import { type ComparisonData, comparisonOf } from "./comparison.ts";
import { type AgentGrid, gridOf } from "./grid.ts";
import { type HintData, hintsOf } from "./hints.ts";
import { type Judged, trialName } from "./judge.ts";
import { both, matchupOf, type Side, sideOf } from "./matchup.ts";
import { pooled } from "./pool.ts";
import type { TaskWorth } from "./report-format.ts";
import { controlIn, type JudgedRun, recordedArm } from "./run.ts";
import { type RunSummaryData, summariseRun } from "./run-summary.ts";
import { byTask, scoredOf, tallyOf } from "./tallies.ts";
import { taskWorth } from "./task-worth.ts";
import { matchupWarnings, unfinishedWarnings, type Warning } from "./warnings.ts";
import { type WithoutDocsData, withoutDocs } from "./without-docs.ts";

/** What a report ends on. show/experiment/sentences.ts makes one sentence of each. */
export type Conclusion =
  | { code: "comparison"; comparison: ComparisonData }
  | { code: "no_shared_task"; base: string; candidate: string; caveats: Caveat[] }
  | { code: "lone_arm"; arm: ArmData; caveats: Caveat[] }
  | ({ code: "without_docs" } & WithoutDocsData);

/** All that `pdesk report` has to say, but for the findings. */
export interface ReportData {
  arms: ArmData[];
  /** The attempts behind each of `arms`, in the same order. */
  sides: Side[];
  grids: AgentGrid[];
  tasks: TaskWorth[];
  conclusions: Conclusion[];
  /** The trials that could show a page to be at fault. */
  withDocs: (TrialScore & Pick<Judged, "contaminated">)[];
  /** Of each attempt that has been reviewed. */
  reviews: TrialReview[];
  hints: HintData[];
  runs: RunSummaryData[];
  warnings: Warning[];
}

/** `rated` are those of the runs, or of their attempts, that get pass rates. */
export function reportOn(
  all: readonly JudgedRun[],
  { pool = false, rated = all }: { pool?: boolean; rated?: readonly JudgedRun[] } = {},
): ReportData {
  const runs = pool ? pooled(rated) : rated;
  const isShared = (arm: string): boolean => runs.filter(({ arms }) => arms.includes(arm)).length > 1;
  const sidesByRun = runs.map((run) =>
    run.arms.map((arm) => sideOf(run, arm, isShared(arm) ? `${arm} (${run.path})` : arm)),
  );
  const sides = sidesByRun.flat();
  const arms = armReports(sides);
  const tested = sidesByRun.map((own) => againstControl(own, arms));
  const byAgent = sidesByRun.flatMap((own) => [
    ...Map.groupBy(own, ({ run, arm }) => recordedArm(run, arm)?.agent?.label).values(),
  ]);
  const bare = byAgent.flatMap((own) =>
    withoutDocs(
      own.flatMap((side) => {
        const arm = arms.get(side);
        return arm ? { ...arm, side } : [];
      }),
    ),
  );
  const separate: Warning[] = runs.length > 1 ? [{ code: "separate_runs", runs: runs.length }] : [];
  return {
    arms: [...arms.values()],
    sides,
    grids: sidesByRun.flatMap((own) => gridOf(own, tested.flatMap(comparisonsIn))),
    tasks: taskWorth(arms),
    conclusions: [
      ...tested.flatMap(({ conclusions }) => conclusions),
      ...bare.map((each): Conclusion => ({ code: "without_docs", ...each })),
    ],
    withDocs: sides.flatMap(({ name, run, arm, attempts }) =>
      attempts.flatMap(({ score, hasDocs, row, contaminated }) =>
        score && hasDocs
          ? {
              ...score,
              contaminated,
              builtBy: recordedArm(run, arm)?.agent?.label,
              row: { ...score.row, trial: trialName(name, score.row.task, row.attempt) },
            }
          : [],
      ),
    ),
    reviews: all.flatMap(({ path, attempts }) =>
      attempts.flatMap((each) => reviewOf(each, all.length > 1 && path)),
    ),
    hints: sides.flatMap(({ name, attempts }) => hintsOf(name, scoredOf(attempts))),
    runs: all.map(summariseRun),
    warnings: [
      ...all.flatMap(unfinishedWarnings),
      ...separate,
      ...tested.flatMap(({ warnings }) => warnings),
      ...new Set([...runs, ...all].flatMap((run) => run.warnings)),
    ],
  };
}

function reviewOf({ score, arm, row }: Judged, run: string | false): TrialReview[] {
  if (!score?.row.review) return [];
  const { task, people, probes, caveats, review } = score.row;
  const trial = trialName(run ? `${arm} (${run})` : arm, task, row.attempt);
  return [{ trial, people, probes, caveats, review }];
}

export function comparisonsIn({ conclusions }: Pick<ReportData, "conclusions">): ComparisonData[] {
  return conclusions.flatMap((each) => (each.code === "comparison" ? each.comparison : []));
}

function armReports(sides: readonly Side[]): Map<Side, ArmData> {
  const scored = sides.map(({ attempts }) => scoredOf(attempts)).filter(({ length }) => length > 0);
  const ks = scored.map((attempts) => usualK(Array.from(byTask(attempts).values(), ({ length }) => length)));
  const shared = { k: ks.length > 0 ? Math.min(...ks) : 1, compared: scored.flat() };
  const plannedIn = ({ experiment }: JudgedRun): string[] =>
    experiment?.inputs.tasks.map(({ id }) => id.normalize()) ?? [];
  return new Map(
    sides.map((side) => {
      const { name, arm, run, attempts } = side;
      const mode = attempts.find(({ hasDocs }) => hasDocs)?.score?.row.mode ?? null;
      const declared = run.experiment?.inputs.arms.find((each) => each.name === arm)?.mode;
      return [
        side,
        armReport({
          name,
          mode: declared ?? mode,
          attempts,
          inRun: run.attempts,
          planned: plannedIn(run),
          ...shared,
        }),
      ];
    }),
  );
}

/** Tests each arm of one run against its control, allowing for how many are tested with all its agents together. */
function againstControl(
  sides: readonly Side[],
  arms: ReadonlyMap<Side, ArmData>,
): Pick<ReportData, "conclusions" | "warnings"> {
  const groups = [...Map.groupBy(sides, ({ run, arm }) => controlIn(run, arm)).values()];
  const alone = groups.flatMap(([control, other]): Conclusion[] => {
    const arm = control && arms.get(control);
    return arm && !other ? [{ code: "lone_arm", arm, caveats: caveatsOf([control]) }] : [];
  });
  const { tested = [], untestable = [] } = Object.groupBy(
    groups.flatMap(([control, ...others]) => (control ? others.map((side) => matchupOf(control, side)) : [])),
    ({ tasks }) => (tasks.length > 0 ? "tested" : "untestable"),
  );
  const pValues = tested.map(
    ({ tasks }) => chanceOf(tasks.map((task) => both((role) => tallyOf(task[role])))).pValue.high,
  );
  const comparisons = tested.map((matchup, index) =>
    comparisonOf(matchup, [], {
      tests: tested.length,
      adjust: (pValue) => holm(pValues.with(index, pValue))[index] ?? pValue,
    }),
  );
  return {
    conclusions: [
      ...comparisons.map((comparison): Conclusion => ({ code: "comparison", comparison })),
      ...alone,
      ...untestable.map(
        ({ base, candidate }): Conclusion => ({
          code: "no_shared_task",
          base: base.name,
          candidate: candidate.name,
          caveats: caveatsOf([base, candidate]),
        }),
      ),
    ],
    warnings: tested.flatMap(matchupWarnings),
  };
}
