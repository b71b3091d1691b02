import { type Prices, roundedCost } from "../../record/formats/money.ts";
import { sumOf } from "../statistics/sum.ts";
import type { Judged } from "./judge.ts";

/** The money that attempts took in all, voids and debriefs included. */
export interface TotalCost {
  /** Null where none of them has a cost. */
  costUsd: number | null;
  /** More may have been spent. */
  lowerBound: boolean;
  /** The parts of `costUsd` that voids and debriefs took. */
  voidsUsd: number;
  debriefsUsd: number;
  /** How many attempts and debriefs have no cost, or were cut off before all of it was counted. */
  unknown: { attempts: number; debriefs: number };
  /** Those of `--price` that any of it rests on. The rest is as the transcripts or the rows state it. */
  userPrices: Prices[];
}

/** `hasSetAside` says that more trials were begun than were recorded. */
export function totalCostOf(attempts: readonly Judged[], hasSetAside = false): TotalCost {
  const costOf = ({ row, score }: Judged): number | null => row.costUsd ?? score?.row.tokens?.costUsd ?? null;
  // A void whose agent was never started has no time, and spent nothing.
  const begun = attempts.filter(
    ({ row }) => row.status !== "void" || typeof (row.costUsd ?? row.tokens ?? row.agentMs) === "number",
  );
  const debriefs = attempts.flatMap(({ debrief }) => debrief ?? []);
  const unknown = {
    attempts: begun.filter((each) => costOf(each) === null || each.row.tokensLowerBound || each.row.timedOut)
      .length,
    debriefs: debriefs.filter(({ costUsd }) => costUsd === null).length,
  };
  const sum = (some: readonly Judged[]): number => sumOf(some, (each) => costOf(each) ?? 0);
  const debriefsUsd = roundedCost(sumOf(debriefs, ({ costUsd }) => costUsd ?? 0));
  const isKnown = debriefs.length > unknown.debriefs || begun.some((each) => costOf(each) !== null);
  const prices = attempts.flatMap(({ row }) => row.userPrices ?? []);
  return {
    costUsd: isKnown ? roundedCost(sum(begun) + debriefsUsd) : null,
    lowerBound: hasSetAside || unknown.attempts + unknown.debriefs > 0,
    voidsUsd: roundedCost(sum(begun.filter(({ status }) => status === "void"))),
    ...{ debriefsUsd, unknown },
    userPrices: [...new Map(prices.map((each) => [JSON.stringify(each), each])).values()],
  };
}
