import * as v from "valibot";
import type { Tokens } from "./transcript.ts";

/** US dollars for a million tokens of each kind. They are the user's: pdesk has no table of them, which would go stale. */
export const Prices = v.object({
  input: v.number(),
  cacheWrite: v.number(),
  cacheRead: v.number(),
  output: v.number(),
});

export type Prices = v.InferOutput<typeof Prices>;

/** What one stretch of an agent's work took. Null is unknown. */
export interface Charge {
  tokens: number | null;
  costUsd: number | null;
}

export function costAt(prices: Prices, tokens: Pick<Tokens, keyof Prices>): number {
  const kinds = Object.keys(Prices.entries) as (keyof Prices)[];
  return roundedCost(Math.sumPrecise(kinds.map((kind) => prices[kind] * tokens[kind])) / 1e6);
}

/** Without the noise that adding decimals leaves. */
export function roundedCost(usd: number): number {
  return Number(usd.toFixed(10));
}
