// A test of two versions that may be stopped at any moment. In a round the suspected version is tried, and only if that
// goes badly the other is tried too. The round is a fall if the other then goes well. Where the suspected version is no
// worse, a fall has a chance of at most p(1 - p), which is at most one in four whatever the task's rate p is.

import { LEVEL } from "./level.ts";

const FALL_BY_CHANCE = 1 / 4;
/** The drop that must be caught, from 95% to 10%, and how often. */
const FALL_WHEN_BROKEN = 0.95 * 0.9;
const POWER = 0.9;
/** So many rounds with no fall at the start end the test. */
export const FIRST_ROUNDS = 2;

/** The suspected version is worse if `falls` of at most `rounds` rounds fall. */
export interface RoundsTest {
  falls: number;
  rounds: number;
}

export interface RoundsSoFar {
  falls: number;
  others: number;
}

/** The shortest test that raises a false alarm so seldom that `tests` of them together do in at most 5% of cases. */
export function roundsTest(tests: number): RoundsTest {
  for (let rounds = FIRST_ROUNDS; ; rounds++)
    for (let falls = 1; falls <= rounds; falls++) {
      const test = { falls, rounds };
      const isSafe = chanceOfAlarm(test, FALL_BY_CHANCE) <= LEVEL / Math.max(1, tests);
      if (isSafe && chanceOfAlarm(test, FALL_WHEN_BROKEN) >= POWER) return test;
    }
}

/** The fewest rounds that could still end the test. It has ended at 0. */
export function roundsToGo(test: RoundsTest, { falls, others }: RoundsSoFar): number {
  const toClear = (falls === 0 ? FIRST_ROUNDS : test.rounds - test.falls + 1) - others;
  return Math.max(0, Math.min(test.falls - falls, toClear));
}

/** Exact, where each round falls with the given chance. */
export function chanceOfAlarm(test: RoundsTest, fall: number): number {
  const known = new Map<string, number>();
  const from = (falls: number, others: number): number =>
    roundsToGo(test, { falls, others }) === 0
      ? Number(falls >= test.falls)
      : known.getOrInsertComputed(
          `${falls} ${others}`,
          () => fall * from(falls + 1, others) + (1 - fall) * from(falls, others + 1),
        );
  return from(0, 0);
}
