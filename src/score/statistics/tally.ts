import type { TaskTally } from "../experiment/comparison-format.ts";

/** One task in one arm. `scored` counts passes, fails and undetermined attempts, and no voids. */
export type Tally = TaskTally;

/** One task of one run, in both arms. */
export interface Pair {
  base: Tally;
  candidate: Tally;
}

/** As it would stand if `passing` of its undetermined attempts passed and the rest failed. */
export function decided({ passes, scored }: Tally, passing: number): Tally {
  return { passes: passes + passing, undetermined: 0, scored };
}

export const atWorst = (tally: Tally): Tally => decided(tally, 0);
export const atBest = (tally: Tally): Tally => decided(tally, tally.undetermined);

/** Every undetermined attempt falls against the candidate. */
export function worstCase<Task extends Pair>(pair: Task): Task {
  return { ...pair, base: atBest(pair.base), candidate: atWorst(pair.candidate) };
}

/** Every undetermined attempt falls its way. */
export function bestCase<Task extends Pair>(pair: Task): Task {
  return { ...pair, base: atWorst(pair.base), candidate: atBest(pair.candidate) };
}

export function rateOf({ passes, scored }: Tally): number {
  return passes / scored;
}
