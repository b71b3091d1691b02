import type { AttemptStatus } from "../../record/formats/attempt.ts";
import type { Range } from "../../record/formats/figures.ts";
import { sumOf } from "../statistics/sum.ts";
import { atBest, atWorst, type Tally } from "../statistics/tally.ts";
import type { Spending } from "./comparison-format.ts";
import type { Judged } from "./judge.ts";
import { leastTokensOf, tokensOf } from "./measures.ts";

export function scoredOf(attempts: readonly Judged[]): Judged[] {
  return attempts.filter(({ status }) => status !== "void");
}

export function countOf(attempts: readonly Pick<Judged, "status">[], wanted: AttemptStatus): number {
  return attempts.filter(({ status }) => status === wanted).length;
}

/** In the order of their ids, so that the order of a file's rows changes no figure. */
export function byTask(attempts: readonly Judged[]): Map<string, Judged[]> {
  const tasks = [...Map.groupBy(attempts, ({ row }) => row.task)];
  const keyed = tasks.map((entry) => ({
    entry,
    key: entry[0].replace(/\d+/g, (digits) => digits.padStart(12, "0")) + entry[0],
  }));
  return new Map(keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ entry }) => entry));
}

export function tallyOf(attempts: readonly Pick<Judged, "status">[]): Tally {
  return {
    passes: countOf(attempts, "pass"),
    undetermined: countOf(attempts, "undetermined"),
    scored: attempts.length - countOf(attempts, "void"),
  };
}

/** A figure with every undetermined attempt failed, and with every one passed. */
export function rangeOf(tasks: readonly Tally[], figure: (decided: Tally[]) => number): Range {
  return { low: figure(tasks.map(atWorst)), high: figure(tasks.map(atBest)) };
}

export function spendingOf(scored: readonly Judged[]): Spending {
  const { passes, undetermined } = tallyOf(scored);
  const counts = scored.flatMap((attempt) => leastTokensOf(attempt) ?? []);
  const exact = scored.every((attempt) => tokensOf(attempt) !== null);
  return { tokens: counts.length > 0 ? Math.sumPrecise(counts) : null, exact, passes, undetermined };
}

/** Why tokens per success has no exact figure. */
export type UnknownCost = { code: "uncounted" | "undetermined"; attempts: number } | { code: "no_pass" };

/** All scored attempts' tokens over the passes, or why that is not known. */
export function tokensPerSuccess(scored: readonly Judged[]): {
  value: number | null;
  why: UnknownCost | null;
} {
  const { passes, undetermined } = tallyOf(scored);
  const missing = scored.filter((attempt) => tokensOf(attempt) === null).length;
  if (missing > 0) return { value: null, why: { code: "uncounted", attempts: missing } };
  if (undetermined > 0) return { value: null, why: { code: "undetermined", attempts: undetermined } };
  if (passes === 0) return { value: null, why: { code: "no_pass" } };
  return { value: sumOf(scored, (attempt) => tokensOf(attempt) ?? 0) / passes, why: null };
}
