import type { CompareResult } from "../../record/formats/comparison.ts";
import { differingInputs } from "../../record/runs/changed-inputs.ts";
import { likeness } from "../../record/runs/copies.ts";
import { areShards } from "../../record/runs/read-runs.ts";
import { environmentError, usageError } from "../../system/error.ts";
import { nameList } from "../../system/text/name-list.ts";
import { count } from "../../system/text/plural.ts";
import { comparisonOf } from "./comparison.ts";
import { type Matchup, matchupOf } from "./matchup.ts";
import { matchupWarnings, selectionWarnings } from "./matchup-warnings.ts";
import { type ArmChoice, pickSides } from "./pick-sides.ts";
import { howToFinish, unfinishedText } from "./progress.ts";
import { summaryOf } from "./run-summary.ts";
import { scoredOf } from "./tallies.ts";

export interface CompareRequest extends ArmChoice {
  /** One path that holds both arms, or the base's and the candidate's. */
  paths: readonly string[];
  /** For each repeat, as many paths as `paths` has. */
  repeats: readonly string[];
}

/** What `compare --json` prints. */
export async function compareRuns({ paths, repeats, ...choice }: CompareRequest): Promise<CompareResult> {
  const isOneRun = paths.length === 1 || areShards(paths);
  // The repeat of a sharded run is one folder, or as many shards.
  const asShards = repeats.length >= paths.length && areShards(repeats.slice(0, paths.length));
  const width = isOneRun && !asShards ? 1 : paths.length;
  if (repeats.length % width !== 0) {
    const remedy = "Give its base and its candidate, as in --repeat BASE2 CANDIDATE2.";
    throw usageError("usage", "With two paths to compare, a repeat needs two paths too.", remedy);
  }
  const first = await matchupIn(paths, choice);
  const again: Matchup[] = [];
  const warnings: string[] = [];
  for (let at = 0; at < repeats.length; at += width) {
    // In one folder the arms are found by name, so that a repeat in another order is not read backwards.
    const same = isOneRun ? { ...choice, base: first.base.arm, candidate: first.candidate.arm } : choice;
    const repeat = await matchupIn(repeats.slice(at, at + width), same);
    for (const earlier of [first, ...again]) warnings.push(...checkRepeat(earlier, repeat));
    warnings.push(...selectionWarnings(first.candidate.run, repeat.candidate.run));
    again.push(repeat);
  }
  const matchups = [first, ...again];
  const runs = [...new Set(matchups.flatMap(({ base, candidate }) => [base.run, candidate.run]))];
  const { arms, path } = first.base.run;
  if (isOneRun && arms.length > 2)
    warnings.push(
      `${path} has ${arms.length} arms. This p-value does not allow for testing several; \`pdesk report\` gives one that does.`,
    );
  const all = [
    ...runs.filter(unfinishedText).map((run) => `${unfinishedText(run)} ${howToFinish(run)}`),
    ...warnings,
    ...matchups.flatMap(matchupWarnings),
    ...runs.flatMap((run) => run.warnings),
  ];
  return { format: 1, ...comparisonOf(first, again), runs: runs.map(summaryOf), warnings: [...new Set(all)] };
}

async function matchupIn(paths: readonly string[], choice: ArmChoice): Promise<Matchup> {
  const { base, candidate } = await pickSides(paths, choice);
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

/** Refuses a repeat that is an earlier run again, or another experiment. Warns where it cannot tell. */
function checkRepeat(earlier: Matchup, repeat: Matchup): string[] {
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
    const differences = inputs && repeated ? differingInputs(inputs, repeated) : [];
    if (differences.length > 0)
      throw usageError(
        "unlike_runs",
        `${other.run.path} is no repeat of ${one.run.path}: they differ in ${differences.join("; ")}.`,
        remedy,
      );
    return found === "alike"
      ? [
          `${other.run.path} has the same rows for ${one.name} as ${one.run.path}. If it is a copy, it is no repeat.`,
        ]
      : [];
  });
}
