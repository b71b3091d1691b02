import type { Range } from "../../record/formats/figures.ts";
import { type Chance, chanceOf } from "../statistics/chance.ts";
import { differenceInterval } from "../statistics/difference.ts";
import { isSignificant } from "../statistics/level.ts";
import type { Pair } from "../statistics/tally.ts";
import { isWithinBand, verdictRange } from "../statistics/verdict.ts";
import type { Both, Comparison, RunVerdict, WhyInconclusive } from "./comparison-format.ts";
import type { Judged } from "./judge.ts";
import { both, excessVoids, type Matchup, withVoids } from "./matchup.ts";
import { tallyOf } from "./tallies.ts";

/** Turns one arm's p-value into one that allows for the other arms that were tested. */
export type Adjust = (pValue: number) => number;

export interface Headline extends Pick<Comparison, "headline" | "whyInconclusive"> {
  chance: Chance;
  /** For the difference in mean rate. */
  interval: Range;
}

/** The tasks of the first run, then those of each repeat. */
type TalliesByRun = readonly (readonly Pair[])[];

interface TestResult extends Pick<Headline, "chance" | "interval"> {
  /** The arm that is shown to pass more often, or that neither does by more than the band. */
  shown: keyof Both<unknown> | "neither" | null;
}

const isUndetermined = ({ status }: Judged): boolean => status === "undetermined";
const isUndecided = (attempt: Judged): boolean => isUndetermined(attempt) && !attempt.contaminated;

/**
 * Kinds of undetermined attempt that may be why there is no finding, each including the kinds before it. Only an
 * attempt with a log can be reviewed.
 */
const OPEN_ATTEMPTS: [WhyInconclusive, (attempt: Judged) => boolean][] = [
  ["review", (attempt) => isUndecided(attempt) && attempt.log !== undefined],
  ["undetermined", isUndecided],
  ["contamination", isUndetermined],
];

/** What the attempts show once chance, undetermined attempts and voids are allowed for. */
export function headlineOf(matchups: readonly Matchup[], adjust: Adjust, unfinished: boolean): Headline {
  const runs = talliesOf(matchups, ({ status }) => status);
  const test = testOf(runs, adjust);
  const word = headlineFor(runs, test);
  const ifFailures = word === "inconclusive" ? null : testWithVoids(matchups, test, adjust);
  const restsOnVoids = ifFailures !== null && ifFailures.shown !== test.shown;
  const headline = restsOnVoids ? "inconclusive" : word;
  const { chance, interval } = restsOnVoids ? widened(test, ifFailures) : test;
  // The interval is approximate and the test exact, so the interval rules out 0 only where the test does.
  const stated = isSignificant(chance.pValue.high) ? interval : spanning(interval, { low: 0, high: 0 });

  function why(): WhyInconclusive {
    if (restsOnVoids) return "voids";
    const open = OPEN_ATTEMPTS.find(([, isOpen]) => couldSettle(matchups, isOpen, adjust));
    if (open) return open[0];
    if (isSignificant(adjust(chance.pValue.high)))
      return agreedVerdict(runs) ? "test_disagrees" : "runs_disagree";
    if (isSignificant(chance.pValue.high)) return "several_arms";
    if (unfinished) return "unfinished";
    const tallies = runs.flat().flatMap(({ base, candidate }) => [base, candidate]);
    if (tallies.every(({ passes, scored }) => passes === scored)) return "all_passed";
    return tallies.every(({ passes, undetermined }) => passes + undetermined === 0) ? "all_failed" : "chance";
  }

  return {
    ...{ headline, chance, interval: stated },
    whyInconclusive: headline === "inconclusive" ? why() : null,
  };
}

function spanning(one: Range, other: Range): Range {
  return { low: Math.min(one.low, other.low), high: Math.max(one.high, other.high) };
}

function widened(one: TestResult, other: TestResult): Pick<TestResult, "chance" | "interval"> {
  return {
    chance: { ...one.chance, pValue: spanning(one.chance.pValue, other.chance.pValue) },
    interval: spanning(one.interval, other.interval),
  };
}

function talliesOf(
  matchups: readonly Matchup[],
  statusOf: (attempt: Judged, arm: keyof Both<unknown>) => Judged["status"],
): TalliesByRun {
  return matchups.map(({ tasks }) =>
    tasks.map((task) => both((arm) => tallyOf(task[arm].map((each) => ({ status: statusOf(each, arm) }))))),
  );
}

function testOf(runs: TalliesByRun, adjust: Adjust): TestResult {
  const [chance, interval] = [chanceOf(runs.flat()), differenceInterval(runs.flat())];
  // The test weighs tasks by their attempts and the interval equally, so with unequal attempts only one may find it.
  const leader =
    chance.direction > 0 && interval.low > 0
      ? "candidate"
      : chance.direction < 0 && interval.high < 0
        ? "base"
        : null;
  if (leader && isSignificant(adjust(chance.pValue.high))) return { chance, interval, shown: leader };
  return { chance, interval, shown: isWithinBand(interval) ? "neither" : null };
}

/** The verdict that every run has however undetermined attempts fall, if there is one. */
function agreedVerdict(runs: TalliesByRun): RunVerdict["verdict"] {
  const [verdict = null, other] = new Set(runs.flatMap((tasks) => Object.values(verdictRange(tasks))));
  return other === undefined ? verdict : null;
}

function headlineFor(runs: TalliesByRun, { shown }: TestResult): Comparison["headline"] {
  if (shown === "neither") return "unchanged";
  const verdict = shown && agreedVerdict(runs);
  // The test is of the mean alone, and a verdict may come from pass^k.
  const against = shown === "base" ? "improved" : "regressed";
  return verdict === null || verdict === against ? "inconclusive" : verdict;
}

/** With every void as a failure, where leaving them out could have flattered the arm that has more. */
function testWithVoids(
  matchups: readonly Matchup[],
  { shown }: TestResult,
  adjust: Adjust,
): TestResult | null {
  const excess = excessVoids(matchups);
  if (excess === 0 || shown === (excess > 0 ? "base" : "candidate")) return null;
  const asFailures = talliesOf(matchups.map(withVoids), ({ status }) =>
    status === "void" ? "fail" : status,
  );
  return testOf(asFailures, adjust);
}

/** Whether there would be a finding if these attempts all fell one arm's way, or all alike. */
function couldSettle(
  matchups: readonly Matchup[],
  isOpen: (attempt: Judged) => boolean,
  adjust: Adjust,
): boolean {
  if (!matchups.some(({ base, candidate }) => base.attempts.some(isOpen) || candidate.attempts.some(isOpen)))
    return false;
  const statuses = ["pass", "fail"] as const;
  return statuses
    .flatMap((base) => statuses.map((candidate) => ({ base, candidate })))
    .map((fall) => talliesOf(matchups, (attempt, arm) => (isOpen(attempt) ? fall[arm] : attempt.status)))
    .some((runs) => headlineFor(runs, testOf(runs, adjust)) !== "inconclusive");
}
