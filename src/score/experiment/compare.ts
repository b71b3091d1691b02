import { changedInputName, differingInputs } from "../../record/runs/changed-inputs.ts";
import { environmentError, usageError } from "../../system/error.ts";
import { nameList } from "../../system/text/name-list.ts";
import { count } from "../../system/text/plural.ts";
import { type ComparisonData, comparisonOf } from "./comparison.ts";
import type { Both } from "./comparison-format.ts";
import { type Matchup, matchupOf, type Side, sideOf } from "./matchup.ts";
import { likeness } from "./pool.ts";
import { controlIn, type JudgedRun } from "./run.ts";
import { type RunSummaryData, summariseRun } from "./run-summary.ts";
import { scoredOf } from "./tallies.ts";
import { matchupWarnings, selectionWarnings, unfinishedWarnings, type Warning } from "./warnings.ts";

/** The arms that the user named with --base and --candidate. */
export type ArmChoice = Partial<Both<string>>;

/** All that `pdesk compare` has to say. */
export interface CompareData {
  comparison: ComparisonData;
  /** The base and the candidate, of the first run and then of each repeat. */
  sides: Side[];
  runs: RunSummaryData[];
  warnings: Warning[];
}

/** Where one run holds both arms, it is given as both the base and the candidate. */
export function compareRuns(
  given: Both<JudgedRun>,
  repeats: readonly Both<JudgedRun>[],
  choice: ArmChoice,
): CompareData {
  const isOneRun = given.base === given.candidate;
  const first = matchupIn(given, choice);
  // In one folder the arms are found by name, so that a repeat in another order is not read backwards.
  const sameArms = isOneRun ? { base: first.base.arm, candidate: first.candidate.arm } : choice;
  const again: Matchup[] = [];
  const ofRepeats: Warning[] = [];
  for (const runs of repeats) {
    const repeat = matchupIn(runs, sameArms);
    for (const earlier of [first, ...again]) ofRepeats.push(...checkRepeat(earlier, repeat));
    ofRepeats.push(...selectionWarnings(first.candidate.run, repeat.candidate.run));
    again.push(repeat);
  }
  const runs = [...new Set([given, ...repeats].flatMap(({ base, candidate }) => [base, candidate]))];
  const { arms, path } = given.base;
  const ofArms: Warning[] =
    isOneRun && arms.length > 2 ? [{ code: "several_arms", path, arms: arms.length }] : [];
  return {
    comparison: comparisonOf(first, again),
    sides: [first, ...again].flatMap(({ base, candidate }) => [base, candidate]),
    runs: runs.map(summariseRun),
    warnings: [
      ...runs.flatMap(unfinishedWarnings),
      ...ofRepeats,
      ...ofArms,
      ...[first, ...again].flatMap(matchupWarnings),
      ...runs.flatMap((run) => run.warnings),
    ],
  };
}

function matchupIn(runs: Both<JudgedRun>, choice: ArmChoice): Matchup {
  const { base, candidate } = pickSides(runs, choice);
  for (const { name, run, attempts } of [base, candidate]) {
    if (scoredOf(attempts).length > 0) continue;
    const problem = `${name} in ${run.path} has no scored attempt`;
    if (attempts.length === 0)
      throw usageError("nothing_scored", `${problem}.`, "Resume the run with the command that began it.");
    const remedy = `\`pdesk report\` gives their causes. Mend those and resume the run.`;
    throw environmentError("all_void", `${problem}, only ${count(attempts.length, "void")}.`, remedy);
  }
  const matchup = matchupOf(base, candidate);
  if (matchup.tasks.length > 0) return matchup;
  const { onlyIn } = matchup;
  const problem = `The arms share no task: ${base.name} has ${nameList(onlyIn.base, 3)}, and ${candidate.name} has ${nameList(onlyIn.candidate, 3)}.`;
  throw usageError("no_shared_task", problem, "Compare runs of the same tasks.");
}

/** The two arms that a comparison is of. Where more than one could be meant, the user must say. */
function pickSides({ base: run, candidate: other }: Both<JudgedRun>, choice: ArmChoice): Both<Side> {
  const { path } = run;
  if (other === run && run.arms.length < 2) {
    const remedy = "Name a second run to compare it with, or use `pdesk report`.";
    throw usageError("one_arm", `${path} has only one arm, ${run.arms[0]}.`, remedy);
  }
  // In a grid, an arm that is not named is looked for among those of the same agent.
  const beside = (named: string | undefined): string[] => {
    const rest = run.arms.filter((arm) => arm !== named?.normalize());
    const own = rest.filter((arm) => named && controlIn(run, arm) === controlIn(run, named.normalize()));
    return own.length > 0 ? own : rest;
  };
  const base = armIn(
    run,
    "base",
    choice.base,
    other === run ? beside(choice.candidate).slice(0, 1) : run.arms,
  );
  const isGrid = run.arms.some((arm) => controlIn(run, arm) !== run.arms[0]);
  const candidates =
    isGrid && choice.base === undefined ? run.arms.filter((arm) => controlIn(run, arm) !== arm) : [];
  const candidate = armIn(
    other,
    "candidate",
    choice.candidate,
    other !== run ? other.arms : candidates.length > 0 ? candidates : beside(base),
  );
  if (base === candidate && run.identity === other.identity)
    throw usageError(
      "same_arm",
      `The base and the candidate are both ${base} in ${path}.`,
      "Name two different arms or runs.",
    );
  const named = (each: JudgedRun, arm: string): Side =>
    sideOf(each, arm, base === candidate ? each.path : arm);
  return { base: named(run, base), candidate: named(other, candidate) };
}

function armIn(
  { path, arms }: JudgedRun,
  role: keyof ArmChoice,
  named: string | undefined,
  possible: readonly string[],
): string {
  const [only, another] = named === undefined ? possible : arms.filter((arm) => arm === named.normalize());
  if (only !== undefined && another === undefined) return only;
  const problem =
    named === undefined
      ? `${path} has more than one arm that could be the ${role}.`
      : `${path} has no arm "${named}".`;
  throw usageError(
    "which_arm",
    problem,
    `Pass --${role} with one of ${nameList(named === undefined ? possible : arms)}.`,
  );
}

/** Refuses a repeat that is an earlier run again, or another experiment. Warns where it cannot tell. */
function checkRepeat(earlier: Matchup, repeat: Matchup): Warning[] {
  const remedy = "Run the same command again with a new --out, and pass that folder.";
  const { base, candidate } = earlier;
  if (base.arm !== candidate.arm && repeat.base.arm === candidate.arm && repeat.candidate.arm === base.arm) {
    const problem = `The repeat has ${candidate.arm} as its base and ${base.arm} as its candidate.`;
    throw usageError("swapped_repeat", problem, "Give the base's repeat first.");
  }
  return (["base", "candidate"] as const).flatMap((arm) => {
    const [one, other] = [earlier[arm], repeat[arm]];
    const found = likeness(one.attempts, other.attempts);
    if (found === "same" || [base, candidate].some(({ run }) => run.identity === other.run.identity))
      throw usageError(
        "same_run",
        `The repeat ${other.run.path} is the same run as ${one.run.path}.`,
        remedy,
      );
    const [inputs, repeated] = [one.run.experiment?.inputs, other.run.experiment?.inputs];
    const differences = inputs && repeated ? differingInputs(inputs, repeated).map(changedInputName) : [];
    if (differences.length > 0)
      throw usageError(
        "unlike_runs",
        `${other.run.path} is no repeat of ${one.run.path}: they differ in ${differences.join("; ")}.`,
        remedy,
      );
    return found === "alike"
      ? [{ code: "repeat_alike", path: other.run.path, earlier: one.run.path, arm: one.name }]
      : [];
  });
}
