import type { Range } from "../../record/formats/figures.ts";
import { CONTRASTS, type ContrastKey } from "../measures.ts";
import { isSignificant } from "../statistics/level.ts";
import { permutationTest } from "../statistics/permutation.ts";
import { meanOf, sumOf } from "../statistics/sum.ts";
import type { Both, Comparison, Contrast } from "./comparison-format.ts";
import type { Judged } from "./judge.ts";
import { both, excessVoids, type Matchup, type PairedTask, withVoids } from "./matchup.ts";
import {
  leastTokensOf,
  type NumberOf,
  numberReaders,
  type RangeOf,
  rangeReader,
  tokensOf,
} from "./measures.ts";
import { countOf, spendingOf, tokensPerSuccess } from "./tallies.ts";

/** What each arm spent in all, so that no runaway attempt is hidden, and whether chance explains the gap for a success. */
export function costContrast(matchups: readonly Matchup[]): Comparison["cost"] {
  const tasks = matchups.flatMap((matchup) => matchup.tasks);
  const attempts = both((arm) => tasks.flatMap((task) => task[arm]));
  const spent = both((arm) => spendingOf(attempts[arm]));
  const scored = [...attempts.base, ...attempts.candidate];
  if (tokensPerSuccess(scored).value === null || spent.base.passes === 0 || spent.candidate.passes === 0)
    return { ...spent, pValue: null };
  const seen = costTest(tasks, (attempt) => tokensOf(attempt) ?? 0);
  if (!seen || excessVoids(matchups) * seen.estimate >= 0) return { ...spent, pValue: seen?.pValue ?? null };

  // The cheaper arm had more voids. One that was cut short might have gone on to fail at the usual cost.
  const usual = meanOf(scored, (attempt) => tokensOf(attempt) ?? 0);
  const ifFailures = costTest(
    matchups.flatMap((matchup) => withVoids(matchup).tasks),
    (attempt) => Math.max(leastTokensOf(attempt) ?? 0, attempt.status === "void" ? usual : 0),
  );
  const holds = ifFailures && ifFailures.estimate * seen.estimate > 0;
  return { ...spent, pValue: holds ? Math.max(seen.pValue, ifFailures.pValue) : 1 };
}

function costTest(
  tasks: readonly PairedTask[],
  spentOn: (attempt: Judged) => number,
): ReturnType<typeof permutationTest> {
  const all = tasks.flatMap(({ base, candidate }) => [...base, ...candidate]);
  const perSuccess = sumOf(all, spentOn) / countOf(all, "pass");
  // An arm's excesses sum to more than 0 exactly where it spent more for a success than both arms together.
  const excess = (attempt: Judged): number => spentOn(attempt) - (attempt.status === "pass" ? perSuccess : 0);
  return permutationTest(tasks.map((task) => both((arm) => task[arm].map(excess))));
}

/** The candidate against the base, in each figure that the table of measures gives a contrast. */
export type Contrasts = Record<ContrastKey, Contrast | null>;

export function contrastsOf(tasks: readonly PairedTask[]): Contrasts {
  const compared = tasks.flatMap(({ base, candidate }) => [...base, ...candidate]);
  const contrasts = CONTRASTS.map(({ column, figure, contrast: { key, by } }) => {
    if ("range" in figure) return [key, rangeContrast(tasks, rangeReader(column, figure))];
    const { exact, atLeast } = numberReaders(column, figure, compared);
    return [key, (by === "ratio" ? ratioContrast : differenceContrast)(tasks, exact, atLeast)];
  });
  return Object.fromEntries(contrasts);
}

/** The ratio of geometric means, which describes a typical attempt. */
function ratioContrast(tasks: readonly PairedTask[], exact: NumberOf, atLeast: NumberOf): Contrast | null {
  const logOf =
    (numberOf: NumberOf): NumberOf =>
    (attempt) => {
      const value = numberOf(attempt);
      return value === null ? null : Math.log(Math.max(1, value));
    };
  const logs = differenceContrast(tasks, logOf(exact), logOf(atLeast));
  if (!logs) return null;
  const ratio = ({ low, high }: Range): Range => ({ low: Math.exp(low), high: Math.exp(high) });
  return { ...logs, estimate: ratio(logs.estimate), interval: logs.interval && ratio(logs.interval) };
}

/**
 * An attempt with no exact figure, or a contaminated one, may lie anywhere among the figures of its task, and one
 * that was cut off anywhere above its lower bound.
 */
function differenceContrast(
  tasks: readonly PairedTask[],
  exact: NumberOf,
  atLeast: NumberOf,
): Contrast | null {
  return contrastOf(tasks, (attempts) => {
    const seen = attempts.flatMap((attempt) => atLeast(attempt) ?? []).sort((a, b) => a - b);
    const [lowest = 0, highest = 0] = [seen[0], seen.at(-1)];
    return (attempt) => {
      const [known, floor] = attempt.contaminated ? [null, null] : [exact(attempt), atLeast(attempt)];
      return {
        low: known ?? floor ?? lowest,
        high: known ?? highest,
        counted: floor !== null,
        whole: known !== null,
      };
    };
  });
}

/** An attempt that was never checked may have passed none of its task's outcomes, or all. */
function rangeContrast(tasks: readonly PairedTask[], rangeOf: RangeOf): Contrast | null {
  return contrastOf(tasks, (attempts) => {
    const most = attempts.reduce((highest, each) => Math.max(highest, rangeOf(each)?.of ?? 0), 0);
    return (attempt) => {
      const range = rangeOf(attempt);
      return { low: 0, high: most, ...range, counted: range !== null, whole: range !== null };
    };
  });
}

/** Where an attempt's figure may lie. It is `counted` if it has one at all, and `whole` if that is no lower bound. */
type Bounds = Range & { counted: boolean; whole: boolean };

/** No attempt is left out. The test is made with all doubt against the candidate and with all for it, and must hold in both. */
function contrastOf(
  tasks: readonly PairedTask[],
  figuresAmong: (ofTask: readonly Judged[]) => (attempt: Judged) => Bounds,
): Contrast | null {
  const measured = tasks.map((task) => {
    const figureOf = figuresAmong([...task.base, ...task.candidate]);
    return both((arm) => task[arm].map(figureOf));
  });
  const isCounted = ({ counted }: Bounds): boolean => counted;
  if (!measured.some(({ base, candidate }) => base.some(isCounted) && candidate.some(isCounted))) return null;
  const test = (ends: Both<keyof Range>): ReturnType<typeof permutationTest> =>
    permutationTest(measured.map((task) => both((arm) => task[arm].map((figure) => figure[ends[arm]]))));
  const figures = measured.flatMap(({ base, candidate }) => [...base, ...candidate]);
  const worst = test({ base: "high", candidate: "low" });
  const best = figures.some(({ low, high }) => low < high) ? test({ base: "low", candidate: "high" }) : worst;
  if (!worst || !best) return null;
  const estimate = { low: worst.estimate, high: best.estimate };
  const pValue = estimate.low * estimate.high > 0 ? Math.max(worst.pValue, best.pValue) : 1;
  const interval = worst.interval && best.interval && { low: worst.interval.low, high: best.interval.high };
  const n = sumOf(figures, ({ whole }) => Number(whole));
  return { estimate, interval, pValue, significant: isSignificant(pValue), n, missing: figures.length - n };
}
