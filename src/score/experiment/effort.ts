import { pointOf } from "../../record/formats/figures.ts";
import { holm } from "../statistics/holm.ts";
import { isSignificant } from "../statistics/level.ts";
import { attemptsToFindShift } from "../statistics/sample-size.ts";
import type { Comparison } from "./comparison-format.ts";

const MEASURES = ["agentTime", "wrongCalls", "deadEnds", "tokens"] as const;

/** How the candidate's effort differs from the base's in one measure. */
export interface EffortGap {
  measure: (typeof MEASURES)[number];
  /** A ratio for time and tokens, and a difference for the two counts. */
  change: number;
  isLess: boolean;
  /** It is more than chance, allowing for the four measures and for every arm that was tested. */
  isShown: boolean;
  pValue: number;
  /** The attempts, for each task in each arm, that would find a gap of this size. Null where the spread is not known. */
  toSettle: number | null;
}

/** The measures in which a gap of a known size was seen. */
export function effortGaps(
  comparison: Pick<Comparison, EffortGap["measure"] | "armsTested" | "tasks">,
): EffortGap[] {
  const { armsTested, tasks } = comparison;
  const adjusted = holm(MEASURES.map((measure) => comparison[measure]?.pValue ?? 1));
  return MEASURES.flatMap((measure, at) => {
    const contrast = comparison[measure];
    const change = contrast && pointOf(contrast.estimate);
    const scaled = measure === "agentTime" || measure === "tokens" ? Math.log : Number;
    if (!contrast || change === null || scaled(change) === 0) return [];
    const { interval, pValue, n, missing } = contrast;
    const seen = interval && {
      shift: scaled(change),
      interval: { low: scaled(interval.low), high: scaled(interval.high) },
      made: (n + missing) / 2 / tasks.length,
    };
    return {
      ...{ measure, change, pValue, isLess: scaled(change) < 0 },
      isShown: isSignificant((adjusted[at] ?? 1) * armsTested),
      toSettle: seen && attemptsToFindShift(seen, MEASURES.length * armsTested),
    };
  });
}
