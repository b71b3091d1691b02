import { pagesToFix } from "../../findings/ranking.ts";
import type { ArmReport, ReportResult } from "../../record/formats/report.ts";
import type { Run } from "../../record/runs/read-runs.ts";
import { wordedPageToFix } from "../../show/blame-sentences.ts";
import { chanceOf } from "../statistics/chance.ts";
import { holm } from "../statistics/holm.ts";
import { usualK } from "../statistics/pass-hat-k.ts";
import { armReport } from "./arm-report.ts";
import { comparisonOf } from "./comparison.ts";
import { doubtsOf } from "./doubts.ts";
import { hintsOf } from "./hints.ts";
import { both, matchupOf, type Side, sideOf } from "./matchup.ts";
import { matchupWarnings } from "./matchup-warnings.ts";
import { agentClock } from "./measures.ts";
import { pooled } from "./pool.ts";
import { howToFinish, unfinishedText } from "./progress.ts";
import { summaryOf } from "./run-summary.ts";
import { loneSentence } from "./sentence.ts";
import { byTask, scoredOf, tallyOf } from "./tallies.ts";
import { withoutDocs } from "./without-docs.ts";

/** What `report --json` prints. Each of `read` is summarised, and those in `rated` get rates and comparisons. */
export function reportOn(read: readonly Run[], { pool = false, rated = read } = {}): ReportResult {
  const runs = pool ? pooled(rated) : rated;
  const isShared = (arm: string): boolean => runs.filter(({ arms }) => arms.includes(arm)).length > 1;
  const groups = runs.map((run) =>
    run.arms.map((arm) => sideOf(run, arm, isShared(arm) ? `${arm} (${run.path})` : arm)),
  );
  const arms = armReports(groups.flat());
  const findings = groups.map((sides) => againstControl(sides, arms));
  const bare = groups.flatMap((sides) =>
    withoutDocs(
      sides.flatMap((side) => {
        const arm = arms.get(side);
        return arm ? { ...arm, side } : [];
      }),
    ),
  );
  const withDocs = groups
    .flat()
    .flatMap(({ name, attempts }) =>
      attempts.flatMap(({ score, hasDocs, row, contaminated }) =>
        score && hasDocs
          ? [{ ...score, contaminated, row: { ...score.row, trial: `${name} #${row.attempt}` } }]
          : [],
      ),
    );
  const unfinished = read
    .filter((run) => unfinishedText(run))
    .map((run) => `${unfinishedText(run)} ${howToFinish(run)}`);
  const warnings = [
    ...unfinished,
    ...(runs.length > 1
      ? [
          `These are ${runs.length} separate runs, so they are neither pooled nor tested against each other. See --pool and \`pdesk compare\`.`,
        ]
      : []),
    ...findings.flatMap((found) => found.warnings),
    ...[...runs, ...read].flatMap((run) => run.warnings),
  ];
  return {
    format: 1,
    arms: [...arms.values()],
    comparisons: findings.flatMap(({ comparisons }) => comparisons),
    withoutDocs: bare,
    pagesToFix: pagesToFix(withDocs).map(wordedPageToFix),
    trialsWithDocs: withDocs.filter(({ contaminated }) => !contaminated).length,
    hints: groups.flat().flatMap(({ name, attempts }) => hintsOf(name, scoredOf(attempts))),
    runs: read.map(summaryOf),
    unfinished: unfinished.length > 0,
    sentences: [...findings.flatMap(({ sentences }) => sentences), ...bare.map(({ sentence }) => sentence)],
    warnings: [...new Set(warnings)],
  };
}

function armReports(sides: readonly Side[]): Map<Side, ArmReport> {
  const scored = sides.map(({ attempts }) => scoredOf(attempts)).filter(({ length }) => length > 0);
  const ks = scored.map((attempts) => usualK(Array.from(byTask(attempts).values(), ({ length }) => length)));
  const shared = { k: ks.length > 0 ? Math.min(...ks) : 1, agentMs: agentClock(scored.flat()) };
  const plannedIn = ({ experiment }: Run): string[] =>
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

function againstControl(
  [control, ...others]: readonly Side[],
  arms: ReadonlyMap<Side, ArmReport>,
): Pick<ReportResult, "comparisons" | "sentences" | "warnings"> {
  const report = control && arms.get(control);
  if (!control || others.length === 0)
    return {
      comparisons: [],
      sentences: report ? [loneSentence(report, doubtsOf([control]))] : [],
      warnings: [],
    };

  const [possible, impossible] = [true, false].map((wanted) =>
    others.map((side) => matchupOf(control, side)).filter(({ tasks }) => tasks.length > 0 === wanted),
  );
  const tested = possible ?? [];
  const pValues = tested.map(
    ({ tasks }) => chanceOf(tasks.map((task) => both((arm) => tallyOf(task[arm])))).pValue.high,
  );
  const comparisons = tested.map((matchup, index) =>
    comparisonOf(matchup, [], {
      tests: tested.length,
      adjust: (pValue) => holm(pValues.with(index, pValue))[index] ?? pValue,
    }),
  );
  return {
    comparisons,
    sentences: [
      ...comparisons.map(({ sentence }) => sentence),
      ...(impossible ?? []).map(
        ({ candidate }) =>
          `${[`${candidate.name} against ${control.name}: inconclusive, as no task has a scored attempt in both`, ...doubtsOf([control, candidate])].join("; ")}.`,
      ),
    ],
    warnings: tested.flatMap(matchupWarnings),
  };
}
