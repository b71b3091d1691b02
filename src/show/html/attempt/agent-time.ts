import type { WallTime } from "../../../record/formats/score.ts";
import type { Judged } from "../../../score/experiment/judge.ts";
import { type NumberOf, numberReaders } from "../../../score/experiment/measures.ts";
import { FIGURES } from "../../../score/measures.ts";
import { duration } from "../../../system/text/duration.ts";
import { atLeast } from "../../score-cells.ts";

/** The transcript's clock or the runner's, whichever the tables use for these attempts. */
export function clockOf(compared: readonly Judged[]): NumberOf {
  const { figure } = FIGURES.find(({ key }) => key === "agentMs") ?? {};
  return figure && "exact" in figure ? numberReaders("time", figure, compared).exact : () => null;
}

/** By that clock, and for an attempt that it did not time, by any other. */
export function agentTimeText(
  judged: Judged | undefined,
  clock: NumberOf | undefined,
  time: WallTime | null | undefined,
): string | undefined {
  const exact = judged && ((clock ?? clockOf([judged]))(judged) ?? judged.row.agentMs);
  if (typeof exact === "number") return duration(exact);
  return typeof time?.agentMs === "number" ? atLeast(time.lowerBound, duration(time.agentMs)) : undefined;
}
