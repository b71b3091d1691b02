import type { Comparison, RunVerdict } from "../../formats/comparison.ts";
import { chanceOf } from "../statistics/chance.ts";
import { isSignificant } from "../statistics/level.ts";
import { settlingOf } from "../statistics/sample-size.ts";
import { meanOf } from "../statistics/sum.ts";
import { outcomesContrast, ratioContrast } from "./contrasts.ts";
import { differencesIn } from "./differences.ts";
import { doubtsOf } from "./doubts.ts";
import { both, type Matchup } from "./matchup.ts";
import { agentClock, tokensOf } from "./measures.ts";
import { unfinishedText } from "./progress.ts";
import { promotionOf } from "./promotion.ts";
import { rerunCommands } from "./rerun.ts";
import { runVerdict } from "./run-verdict.ts";
import { comparisonSentence } from "./sentence.ts";
import { surfaceUseOf } from "./uptake.ts";

/** Each matchup must share a task. In every test, a repeat's tasks are strata of their own. */
export function comparisonOf(first: Matchup, again: readonly Matchup[] = []): Comparison {
  const matchups = [first, ...again];
  const [run, repeats] = [runVerdict(first), again.map(runVerdict)];
  const strata = [run, ...repeats].flatMap(({ tasks }) => tasks);
  const { pValue: pValueRange, direction } = chanceOf(strata);
  const test = {
    pValue: pValueRange.high,
    significant: isSignificant(pValueRange.high),
    favours: direction === 0 ? null : direction > 0 ? "candidate" : "base",
  } as const;

  const tasks = matchups.flatMap((matchup) => matchup.tasks);
  const attempts = both((arm) => tasks.flatMap((task) => task[arm]));
  const sides = matchups.flatMap(({ base, candidate }) => [base, candidate]);
  const unfinished = matchups.flatMap(({ base, candidate }) =>
    base.run === candidate.run
      ? (unfinishedText(base.run, [base.arm, candidate.arm]) ?? [])
      : [base, candidate].flatMap(({ run, arm }) => unfinishedText(run, [arm]) ?? []),
  );
  const lost = new Set([run, ...repeats].flatMap(({ lostReliability }) => lostReliability));
  const found = {
    ...both((arm) => first[arm].name),
    differences: differencesIn(first),
    headline: headlineOf(run, repeats, test),
    ...run,
    ...test,
    pValueRange,
    // Where a review could change the finding, that comes before any more attempts.
    toSettle:
      isSignificant(pValueRange.low) || [run, ...repeats].some(({ verdict }) => verdict === null)
        ? null
        : toSettle(run, strata),
    tokens: ratioContrast(tasks, tokensOf),
    agentTime: ratioContrast(tasks, agentClock([...attempts.base, ...attempts.candidate])),
    outcomesPassed: outcomesContrast(tasks),
    surfaceUse: surfaceUseOf(attempts.base, attempts.candidate),
    repeats,
    ...promotionOf(run, repeats, test, unfinished),
    rerun: rerunCommands(first, [...lost]),
  };
  return { ...found, sentence: comparisonSentence(found, doubtsOf(sides)) };
}

function headlineOf(
  { verdict }: RunVerdict,
  repeats: readonly RunVerdict[],
  { significant, favours }: Pick<Comparison, "significant" | "favours">,
): Comparison["headline"] {
  if (!significant || verdict === null || repeats.some((repeat) => repeat.verdict !== verdict))
    return "inconclusive";
  // The test is of the mean alone, and weighs tasks by their attempts, so it can lean against the verdict.
  const against = verdict === "improved" ? "base" : verdict === "regressed" ? "candidate" : undefined;
  return favours === against ? "inconclusive" : verdict;
}

/** In a run of the first one's tasks, and always more attempts than there already are. */
function toSettle(first: RunVerdict, strata: RunVerdict["tasks"]): Comparison["toSettle"] {
  const settling = settlingOf(strata);
  const runs = strata.length / first.tasks.length;
  const made = meanOf(strata, ({ base, candidate }) => Math.min(base.scored, candidate.scored));
  return { ...settling, attemptsPerTask: Math.ceil(runs * Math.max(settling.attemptsPerTask, made + 1)) };
}
