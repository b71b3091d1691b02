import { exactTest } from "./exact-test.ts";
import { isSignificant } from "./level.ts";
import { drawPasses, seededRandom } from "./random.ts";
import { attemptsToFind, type Rates, WANTED_POWER } from "./sample-size.ts";
import type { Pair, Tally } from "./tally.ts";

/** A difference is hardest to see around one half. */
const CONTROL_RATE = 0.5;
const RUNS = 1000;
/** Past this many attempts in an arm, a formula is as close as the simulation and far quicker. */
const MOST_SIMULATED = 100;

export interface Power {
  /** False where even all passes against all fails would be put down to chance. */
  canBeSignificant: boolean;
  controlRate: number;
  /** The lowest pass rate that is told from the control's four times in five. Null where not even 100% is. */
  findableRate: number | null;
  /** How often that rate is found, or a rate of 100% where there is none. A lower bound for large experiments. */
  chanceOfFinding: number;
  /** Attempts at each task: the fewest that can be significant, or where `k` can be, those that find 90% against 50%. */
  attemptsNeeded: number;
}

/** What size of effect `k` attempts at each of `tasks` tasks, in each arm, can find when `tests` arms are tested against a control. */
export function powerOf(tasks: number, k: number, tests = 1): Power {
  if (!canBeSignificant(tasks, k, tests)) {
    let enough = k + 1;
    while (tasks > 0 && !canBeSignificant(tasks, enough, tests)) enough++;
    return {
      canBeSignificant: false,
      controlRate: CONTROL_RATE,
      findableRate: null,
      chanceOfFinding: 0,
      attemptsNeeded: enough,
    };
  }
  const { findableRate, chanceOfFinding } = smallestEffect(tasks, k, tests);
  const attemptsNeeded = attemptsToFind(everyTask(tasks, 0.9), tests);
  return { canBeSignificant: true, controlRate: CONTROL_RATE, findableRate, chanceOfFinding, attemptsNeeded };
}

/** The share of seeded experiments that the exact test calls significant. */
export function simulatedPower(tasks: readonly Rates[], k: number, runs: number = RUNS, tests = 1): number {
  const random = seededRandom();
  const draw = (rate: number): Tally => ({ passes: drawPasses(random, k, rate), undetermined: 0, scored: k });
  let found = 0;
  for (let run = 0; run < runs; run++) {
    const pairs = tasks.map(([base, candidate]) => ({ base: draw(base), candidate: draw(candidate) }));
    if (isSignificant(tests * exactTest(pairs).pValue)) found++;
  }
  return found / runs;
}

function everyTask(tasks: number, rate: number): Rates[] {
  return Array.from({ length: tasks }, () => [CONTROL_RATE, rate]);
}

function canBeSignificant(tasks: number, k: number, tests: number): boolean {
  if (tasks * k > MOST_SIMULATED) return true;
  const all = (passes: number): Tally => ({ passes, undetermined: 0, scored: k });
  const pairs = Array.from({ length: tasks }, (): Pair => ({ base: all(0), candidate: all(k) }));
  return isSignificant(tests * exactTest(pairs).pValue);
}

/** Bisects whole percentages. */
function smallestEffect(
  tasks: number,
  k: number,
  tests: number,
): Pick<Power, "findableRate" | "chanceOfFinding"> {
  const chanceAt = (points: number): number => {
    const rates = everyTask(tasks, points / 100);
    if (tasks * k <= MOST_SIMULATED) return simulatedPower(rates, k, RUNS, tests);
    return attemptsToFind(rates, tests) <= k ? WANTED_POWER : 0;
  };
  let [missed, found, chanceOfFinding] = [100 * CONTROL_RATE, 100, chanceAt(100)];
  if (chanceOfFinding < WANTED_POWER) return { findableRate: null, chanceOfFinding };
  while (found - missed > 1) {
    const middle = Math.floor((missed + found) / 2);
    const chance = chanceAt(middle);
    if (chance < WANTED_POWER) missed = middle;
    else [found, chanceOfFinding] = [middle, chance];
  }
  return { findableRate: found / 100, chanceOfFinding };
}
