import { chanceOf } from "../statistics/chance.ts";
import { taskPassHatK } from "../statistics/pass-hat-k.ts";
import { meanOf, sumOf } from "../statistics/sum.ts";
import { bestCase, rateOf, worstCase } from "../statistics/tally.ts";
import { hasK, lostReliability, sharedK, verdictRange } from "../statistics/verdict.ts";
import type { RunVerdict } from "./comparison-format.ts";
import { both, type Matchup } from "./matchup.ts";
import { countOf, rangeOf, spendingOf, tallyOf, tokensPerSuccess } from "./tallies.ts";

/** For arms that share a task. */
export function runVerdict(matchup: Matchup): RunVerdict {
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
