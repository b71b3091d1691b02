import type { RunHeader } from "../../record/runs/read-runs.ts";
import { chanceOf } from "../statistics/chance.ts";
import { rateDifference } from "../statistics/difference.ts";
import { isSignificant } from "../statistics/level.ts";
import { taskPassHatK } from "../statistics/pass-hat-k.ts";
import { settlingOf } from "../statistics/sample-size.ts";
import { meanOf, sumOf } from "../statistics/sum.ts";
import { bestCase, rateOf, worstCase } from "../statistics/tally.ts";
import { hasK, lostReliability, sharedK, verdictRange } from "../statistics/verdict.ts";
import { type Caveat, caveatsOf } from "./caveats.ts";
import type { Comparison, RunVerdict } from "./comparison-format.ts";
import { contrastsOf, costContrast } from "./contrasts.ts";
import { type Difference, differencesIn, lacksDocs } from "./differences.ts";
import { type Adjust, headlineOf } from "./headline.ts";
import { both, type Matchup } from "./matchup.ts";
import { type Promotion, promotionOf } from "./promotion.ts";
import { unfinishedIn } from "./run.ts";
import { countOf, rangeOf, spendingOf, tallyOf, tokensPerSuccess } from "./tallies.ts";
import { clientsOf, surfaceUseOf } from "./uptake.ts";

/** The figures of a comparison, with data in place of the words that its JSON has. */
export interface ComparisonData
  extends Omit<Comparison, "differences" | "reasons" | "rerun" | "sentence">,
    Promotion {
  differences: Difference[] | null;
  /** The tasks that are worth running again, and the runs that they came from. */
  rerun: { tasks: string[]; runs: RunHeader[] } | null;
  caveats: Caveat[];
}

/** How many arms are tested against the control, and how to allow for that. */
export interface ArmsTested {
  tests: number;
  adjust: Adjust;
}

/** Each matchup must share a task. In every test, a repeat's tasks are strata of their own. */
export function comparisonOf(
  first: Matchup,
  again: readonly Matchup[] = [],
  { tests, adjust }: ArmsTested = { tests: 1, adjust: (pValue) => pValue },
): ComparisonData {
  const matchups = [first, ...again];
  const [run, repeats] = [runVerdict(first), again.map(runVerdict)];
  const strata = [run, ...repeats].flatMap(({ tasks }) => tasks);
  const sides = matchups.flatMap(({ base, candidate }) => [base, candidate]);
  const unfinished = [...new Set(sides.map((side) => side.run))].flatMap(unfinishedIn);
  const { chance, interval, ...headline } = headlineOf(matchups, adjust, unfinished.length > 0);
  const test = {
    pValue: chance.pValue.high,
    significant: isSignificant(chance.pValue.high),
    favours: chance.direction === 0 ? null : chance.direction > 0 ? "candidate" : "base",
  } as const;

  const tasks = matchups.flatMap((matchup) => matchup.tasks);
  const attempts = both((arm) => tasks.flatMap((task) => task[arm]));
  const lost = new Set([run, ...repeats].flatMap(({ lostReliability }) => lostReliability));
  const differences = differencesIn(first);
  const cost = costContrast(matchups);
  const tested = { ...headline, favours: test.favours, differences, cost, armsTested: tests };
  // An unfinished run is resumed, and an arm that lacks docs is meant to fall.
  const isWorthRerun = lost.size > 0 && unfinished.length === 0 && !lacksDocs(differences);
  return {
    ...both((arm) => first[arm].name),
    differences,
    ...headline,
    ...run,
    rateDifference: { estimate: rateDifference(strata), interval },
    ...test,
    pValueRange: chance.pValue,
    armsTested: tests,
    adjustedPValue: adjust(test.pValue),
    tasksThatFell: tasksThatFell(strata, tests),
    toSettle:
      headline.whyInconclusive === "chance" || headline.whyInconclusive === "several_arms"
        ? toSettle(run, strata, tests)
        : null,
    cost,
    ...contrastsOf(tasks),
    surfaceUse: surfaceUseOf(attempts.base, attempts.candidate, tested),
    repeats,
    clients: { base: clientsOf(attempts.base), candidate: clientsOf(attempts.candidate) },
    unfinished: unfinished.length > 0,
    ...promotionOf(run, repeats, { ...test, ...headline }, unfinished),
    rerun: isWorthRerun ? { tasks: [...lost], runs: [first.base.run, first.candidate.run] } : null,
    caveats: caveatsOf(sides),
  };
}

/** A mean can hide one task's fall behind another's rise. The tasks share the level, so that chance seldom names one. */
function tasksThatFell(strata: RunVerdict["tasks"], tests: number): string[] {
  const byName = Map.groupBy(strata, ({ task }) => task);
  if (byName.size === 1) return [];
  return [...byName].flatMap(([task, pairs]) => {
    if (rateDifference(pairs).high >= 0) return [];
    const { pValue, direction } = chanceOf(pairs);
    return direction < 0 && isSignificant(pValue.high * byName.size * tests) ? task : [];
  });
}

/** In a run of the first one's tasks. A number no larger than the attempts already made would be no advice. */
function toSettle(first: RunVerdict, strata: RunVerdict["tasks"], tests: number): Comparison["toSettle"] {
  const settling = settlingOf(strata, tests);
  const made = meanOf(strata, ({ base, candidate }) => Math.min(base.scored, candidate.scored));
  if (!settling || settling.attemptsPerTask <= made) return null;
  const runs = strata.length / first.tasks.length;
  return { ...settling, attemptsPerTask: Math.ceil(runs * settling.attemptsPerTask) };
}

/** For arms that share a task. */
function runVerdict(matchup: Matchup): RunVerdict {
  const tasks = matchup.tasks.map((each) => ({ task: each.task, ...both((arm) => tallyOf(each[arm])) }));
  const k = sharedK(tasks);
  const { worst, best } = verdictRange(tasks);
  const atRisk = tasks.filter((task) => lostReliability(worstCase(task), k));
  const isLost = (task: (typeof tasks)[number]): boolean => lostReliability(bestCase(task), k);
  const withK = tasks.filter((task) => hasK(task, k));
  return {
    verdict: worst === best ? worst : null,
    verdictRange: { worst, best },
    k,
    meanRate: both((arm) =>
      rangeOf(
        tasks.map((task) => task[arm]),
        (decided) => meanOf(decided, rateOf),
      ),
    ),
    passHatK: both((arm) =>
      rangeOf(
        withK.map((task) => task[arm]),
        (decided) => meanOf(decided, (task) => taskPassHatK(task, k)),
      ),
    ),
    lostReliability: atRisk.filter(isLost).map(({ task }) => task),
    mayHaveLostReliability: atRisk.filter((task) => !isLost(task)).map(({ task }) => task),
    tokensPerSuccess: both((arm) => tokensPerSuccess(matchup.tasks.flatMap((task) => task[arm])).value),
    spending: both((arm) => spendingOf(matchup.tasks.flatMap((task) => task[arm]))),
    tasks,
    leftOut: tasks.filter((task) => !hasK(task, k)).map(({ task }) => task),
    onlyIn: matchup.onlyIn,
    scored: both((arm) => sumOf(tasks, (task) => task[arm].scored)),
    undetermined: both((arm) => sumOf(tasks, (task) => task[arm].undetermined)),
    voids: both((arm) => countOf(matchup[arm].attempts, "void")),
    ownPValue: chanceOf(tasks).pValue.high,
  };
}
