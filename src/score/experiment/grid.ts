import type { Comparison } from "./comparison-format.ts";
import type { Side } from "./matchup.ts";
import { recordedArm } from "./run.ts";
import { type TotalCost, totalCostOf } from "./total-cost.ts";

/** The arms of one run by its agents, where `--agent` was repeated. */
export interface AgentGrid {
  path: string;
  arms: string[];
  agents: string[];
  cells: {
    arm: string;
    agent: string;
    /** Of its entry among the report's `arms`, and of its comparison's `candidate`. */
    name: string;
    /** Against the same agent's control. Null for that control, and where the two share no task. */
    headline: Comparison["headline"] | null;
    total: TotalCost;
  }[];
}

/** `sides` are the arms of one run. An arm with an agent of its own is in no cell. */
export function gridOf(
  sides: readonly Side[],
  comparisons: readonly Pick<Comparison, "candidate" | "headline">[],
): AgentGrid[] {
  const cells = sides.flatMap(({ run, arm, name, attempts }) => {
    const { gridRow, agent } = recordedArm(run, arm) ?? {};
    if (gridRow === undefined || !agent) return [];
    const headline = comparisons.find(({ candidate }) => candidate === name)?.headline ?? null;
    return { arm: gridRow, agent: agent.label, name, headline, total: totalCostOf(attempts) };
  });
  const each = (key: "arm" | "agent"): string[] => [...new Set(cells.map((cell) => cell[key]))];
  const path = sides[0]?.run.path ?? "";
  return cells.length > 0 ? [{ path, arms: each("arm"), agents: each("agent"), cells }] : [];
}
