import type { Both } from "../../record/formats/comparison.ts";
import { areShards, type Run, readRun } from "../../record/runs/read-runs.ts";
import { usageError } from "../../system/error.ts";
import { nameList } from "../../system/text/name-list.ts";
import { type Side, sideOf } from "./matchup.ts";

export interface ArmChoice extends Partial<Both<string>> {
  /** Throws for runs that must not be compared. */
  vet(runs: readonly Run[]): void;
}

/** The two arms that a comparison is of. Where more than one could be meant, the user must say. */
export async function pickSides(paths: readonly string[], choice: ArmChoice): Promise<Both<Side>> {
  const isOneRun = paths.length === 1 || areShards(paths);
  if (!isOneRun && paths.length > 2) {
    const problem = `${paths.length} paths were given, and they are not the shards of one run.`;
    throw usageError("usage", problem, "Give one path with both arms, or the base's and the candidate's.");
  }
  const run = await readRun(...(isOneRun ? paths : paths.slice(0, 1)));
  const other = isOneRun ? run : await readRun(...paths.slice(1));
  choice.vet([run, other]);
  const { path } = run;
  if (other === run && run.arms.length < 2) {
    const remedy = "Name a second run to compare it with, or use `pdesk report`.";
    throw usageError("one_arm", `${path} has only one arm, ${run.arms[0]}.`, remedy);
  }
  const notCandidate = run.arms.filter((arm) => arm !== choice.candidate?.normalize());
  const base = armIn(run, "base", choice.base, other === run ? notCandidate.slice(0, 1) : run.arms);
  const candidate = armIn(
    other,
    "candidate",
    choice.candidate,
    other === run ? run.arms.filter((arm) => arm !== base) : other.arms,
  );
  if (base === candidate && run.identity === other.identity)
    throw usageError(
      "same_arm",
      `The base and the candidate are both ${base} in ${path}.`,
      "Name two different arms or runs.",
    );
  const named = (each: Run, arm: string): Side => sideOf(each, arm, base === candidate ? each.path : arm);
  return { base: named(run, base), candidate: named(other, candidate) };
}

function armIn(
  { path, arms }: Run,
  role: keyof Both<string>,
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
