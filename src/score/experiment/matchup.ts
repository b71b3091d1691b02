import { sumOf } from "../statistics/sum.ts";
import type { Both } from "./comparison-format.ts";
import type { Judged } from "./judge.ts";
import type { JudgedRun } from "./run.ts";
import { byTask, countOf, scoredOf } from "./tallies.ts";

/** One arm of one run. */
export interface Side {
  /** The arm's name, with its run's where that alone would be unclear. */
  name: string;
  arm: string;
  run: JudgedRun;
  attempts: Judged[];
}

export type PairedTask = { task: string } & Both<Judged[]>;

/** Two arms, and the scored attempts of the tasks that both have. */
export interface Matchup extends Both<Side> {
  tasks: PairedTask[];
  onlyIn: Both<string[]>;
}

export function sideOf(run: JudgedRun, arm: string, name: string = arm): Side {
  return { name, arm, run, attempts: run.attempts.filter((attempt) => attempt.arm === arm) };
}

export function matchupOf(base: Side, candidate: Side): Matchup {
  const [inBase, inCandidate] = [byTask(scoredOf(base.attempts)), byTask(scoredOf(candidate.attempts))];
  const tasks = [...inBase].flatMap(([task, attempts]) => {
    const others = inCandidate.get(task);
    return others ? [{ task, base: attempts, candidate: others }] : [];
  });
  const onlyIn = {
    base: [...inBase.keys()].filter((task) => !inCandidate.has(task)),
    candidate: [...inCandidate.keys()].filter((task) => !inBase.has(task)),
  };
  return { base, candidate, tasks, onlyIn };
}

/** How many more voids the candidate had than the base. */
export function excessVoids(matchups: readonly Matchup[]): number {
  return sumOf(
    matchups,
    ({ base, candidate }) => countOf(candidate.attempts, "void") - countOf(base.attempts, "void"),
  );
}

/** The same tasks, with their voids put back among the attempts. */
export function withVoids(matchup: Matchup): Matchup {
  const all = both((arm) => byTask(matchup[arm].attempts));
  const tasks = matchup.tasks.map(({ task }) => ({ task, ...both((arm) => all[arm].get(task) ?? []) }));
  return { ...matchup, tasks };
}

export function both<Figure>(of: (arm: keyof Both<unknown>) => Figure): Both<Figure> {
  return { base: of("base"), candidate: of("candidate") };
}
