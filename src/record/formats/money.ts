import * as v from "valibot";
import { described } from "./scenario-fields.ts";
import type { Tokens } from "./transcript.ts";

/** US dollars for a million tokens of each kind. They are the user's: pdesk has no table of them, which would go stale. */
export const Prices = v.object({
  input: described(v.number(), "Dollars for a million input tokens that were not cached."),
  cacheWrite: described(v.number(), "Dollars for a million tokens written to the cache."),
  cacheRead: described(v.number(), "Dollars for a million tokens read from the cache."),
  output: described(v.number(), "Dollars for a million output tokens, reasoning included."),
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
