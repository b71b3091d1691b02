import type { Attempt } from "../record/formats/attempt.ts";
import { type Inputs, namesTasks } from "../record/formats/experiment.ts";
import { duration } from "../system/text/duration.ts";
import { andList } from "../system/text/name-list.ts";
import { count, grouped } from "../system/text/plural.ts";
import { atLeast, dollars } from "./score-cells.ts";

export interface Projection {
  ms: number | null;
  tokens: number | null;
  costUsd: number | null;
}

export function slotName(
  { task, arm, attempt }: Pick<Attempt, "task" | "arm" | "attempt">,
  inputs: Pick<Inputs, "kind" | "suite">,
): string {
  return namesTasks(inputs) ? `${arm} ${task} #${attempt}` : `${arm} #${attempt}`;
}

/** The line for a finished attempt, with what the rest are likely to cost where their number is known. */
export function attemptLine(
  name: string,
  attempt: Attempt,
  run?: { done: number; total: number; left: Projection },
): string {
  const {
    status,
    timedOut,
    elapsedMs,
    tokens,
    tokensLowerBound = false,
    costUsd,
    reason,
    flags = [],
    contamination = [],
  } = attempt;
  const figures = [
    timedOut ? `${status} (out of time)` : status,
    typeof elapsedMs === "number" && duration(elapsedMs),
    typeof tokens === "number" && atLeast(tokensLowerBound, count(tokens, "token")),
    typeof costUsd === "number" && atLeast(tokensLowerBound, dollars(costUsd)),
    flags.length > 0 && "flagged",
    contamination.length > 0 && "contaminated",
  ];
  const rest = run && run.done < run.total && projectionText(run.left);
  return [
    run && `[${run.done}/${run.total}]`,
    `${name}: ${figures.filter(Boolean).join(", ")}.`,
    reason,
    rest && `About ${rest} to go.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function projectionText({ ms, tokens, costUsd }: Projection): string {
  const parts = [
    ms !== null && duration(ms),
    tokens !== null && `${grouped(tokens)} tokens`,
    dollars(costUsd),
  ];
  return andList(parts.filter((part) => typeof part === "string"));
}
