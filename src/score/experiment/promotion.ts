import { ROUNDING } from "../statistics/level.ts";
import type { Both, Comparison, RunVerdict } from "./comparison-format.ts";
import type { Unfinished } from "./run.ts";

export const MOST_COST_RISE = 0.2;

/** One thing that promoting the candidate depends on. `repeat` counts from 1, and is absent for the first run and for all together. */
export type Condition = { met: boolean; repeat?: number } & (
  | { code: "verdict"; verdict: RunVerdict["verdict"] }
  | {
      code: "reliability_lost" | "reliability_at_risk" | "unpaired_tasks" | "tasks_not_repeated";
      tasks: string[];
    }
  | { code: "reliability_kept" | "cost_did_not_rise" | "cost_rose_from_zero" | "no_repeat" }
  | { code: "cost_unknown"; arm: keyof Both<unknown> | "both" }
  | { code: "cost_rose"; rise: number }
  | { code: "unequal_voids"; voids: Both<number> }
  | { code: "significance"; pValue: number; significant: boolean }
  | ({ code: "unfinished" } & Unfinished)
  | { code: "headline"; headline: Comparison["headline"] }
);

export interface Promotion {
  promote: boolean;
  /** Every condition that is not met, or every condition where all are. */
  reasons: Condition[];
}

/** An unfinished run promotes nothing: stopping when the figures look good makes a p-value too small. */
export function promotionOf(
  first: RunVerdict,
  repeats: readonly RunVerdict[],
  test: Pick<Comparison, "pValue" | "significant" | "favours" | "headline">,
  unfinished: readonly Unfinished[],
): Promotion {
  const { pValue, significant, favours, headline } = test;
  const conditions: Condition[] = [
    ...conditionsOf(first),
    ...repeats.flatMap((repeat, index) =>
      [...conditionsOf(repeat), ...coverage(first, repeat)].map((each) => ({ ...each, repeat: index + 1 })),
    ),
    { code: "significance", met: significant && favours === "candidate", pValue, significant },
    ...unfinished.map((run): Condition => ({ code: "unfinished", met: false, ...run })),
  ];
  if (repeats.length === 0) conditions.push({ code: "no_repeat", met: false });
  if (headline !== "improved" && conditions.every(({ met }) => met))
    conditions.push({ code: "headline", met: false, headline });
  const unmet = conditions.filter(({ met }) => !met);
  return { promote: unmet.length === 0, reasons: unmet.length > 0 ? unmet : conditions };
}

function conditionsOf(run: RunVerdict): Condition[] {
  const { verdict, lostReliability: lost, mayHaveLostReliability: atRisk, onlyIn, voids } = run;
  const unpaired = [...onlyIn.base, ...onlyIn.candidate];
  const conditions: (Condition | false)[] = [
    { code: "verdict", met: verdict === "improved", verdict },
    lost.length > 0 && { code: "reliability_lost", met: false, tasks: lost },
    atRisk.length > 0 && { code: "reliability_at_risk", met: false, tasks: atRisk },
    lost.length + atRisk.length === 0 && { code: "reliability_kept", met: true },
    cost(run),
    voids.base !== voids.candidate && { code: "unequal_voids", met: false, voids },
    unpaired.length > 0 && { code: "unpaired_tasks", met: false, tasks: unpaired },
  ];
  return conditions.filter((condition) => condition !== false);
}

function cost({ tokensPerSuccess: { base, candidate } }: RunVerdict): Condition {
  if (base === null || candidate === null) {
    const arm = base !== null ? "candidate" : candidate !== null ? "base" : "both";
    return { code: "cost_unknown", met: false, arm };
  }
  if (candidate <= base) return { code: "cost_did_not_rise", met: true };
  if (base === 0) return { code: "cost_rose_from_zero", met: false };
  const rise = candidate / base - 1;
  return { code: "cost_rose", met: rise <= MOST_COST_RISE + ROUNDING, rise };
}

function coverage(first: RunVerdict, repeat: RunVerdict): Condition[] {
  const repeated = new Set(repeat.tasks.map(({ task }) => task));
  const tasks = first.tasks.map(({ task }) => task).filter((task) => !repeated.has(task));
  return tasks.length > 0 ? [{ code: "tasks_not_repeated", met: false, tasks }] : [];
}
