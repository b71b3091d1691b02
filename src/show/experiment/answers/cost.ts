import type { ReportData } from "../../../score/experiment/report.ts";
import { sumOf } from "../../../score/statistics/sum.ts";
import { duration } from "../../../system/text/duration.ts";
import { whole } from "../../figure-cells.ts";
import { atLeast, dollars } from "../../score-cells.ts";
import { ifRoom, needed, type Sentence } from "./word-limit.ts";

export function costAnswer({ runs, arms, sides }: ReportData): Sentence[] {
  const totals = runs.map(({ total }) => total);
  const isPriced = totals.some(({ costUsd }) => costUsd !== null);
  const isPartial = totals.some(({ costUsd, lowerBound }) => lowerBound || costUsd === null);
  const money = `${isPartial ? "At least " : ""}${dollars(sumOf(totals, ({ costUsd }) => costUsd ?? 0))} in all.`;

  const scored = sumOf(arms, (arm) => arm.scored);
  const times = arms.flatMap(({ columns }) => columns.agentMs ?? []);
  const timed = sumOf(times, ({ n }) => n);
  const time = timed > 0 && duration(sumOf(times, ({ n, mean }) => n * mean) / timed);
  const isCounted = arms.some(({ spending }) => spending.tokens !== null);
  const tokens = atLeast(
    arms.some((arm) => arm.scored > 0 && !arm.spending.exact),
    `${whole(Math.floor(sumOf(arms, ({ spending }) => spending.tokens ?? 0) / scored))} tokens`,
  );
  const took = [isCounted && tokens, time && `${time}${timed < scored ? " (where timed)" : ""}`].filter(
    Boolean,
  );
  const unknown =
    isCounted || scored === 0 ? "No price was recorded." : "No price or token count was recorded.";
  const isDoubted = sides.some(({ attempts }) =>
    attempts.some(({ score }) => score?.warnings.some(({ code }) => code === "different_times")),
  );
  return [
    isPriced ? needed(money) : needed(unknown, "No price was recorded."),
    ifRoom(
      isPriced ? 5 : 8,
      took.length > 0 && `${scored > 1 ? "The average" : "The"} attempt took ${took.join(" and ")}.`,
    ),
    isDoubted && (isPriced || isCounted)
      ? needed("That is in doubt, as a transcript does not match its log.", "That is in doubt.")
      : needed(),
  ];
}
