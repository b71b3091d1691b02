import { asObject, type JsonObject } from "../../../system/json.ts";
import { type Counts, countsWithCacheInInput } from "../counts.ts";
import { asNumber } from "../values.ts";

export function stepCounts(metrics: JsonObject): Counts {
  const extra = asObject(metrics.extra);
  return countsWithCacheInInput({
    input: metrics.prompt_tokens,
    cacheWrite: extra.cache_creation_input_tokens ?? extra.cache_write_input_tokens,
    cacheRead: metrics.cached_tokens,
    output: metrics.completion_tokens,
  });
}

export function finalCounts(metrics: JsonObject, steps: Counts): Counts {
  const extra = asObject(metrics.extra);
  return countsWithCacheInInput({
    input: metrics.total_prompt_tokens,
    cacheWrite:
      extra.total_cache_creation_input_tokens ?? extra.total_cache_write_input_tokens ?? steps.cacheWrite,
    cacheRead: metrics.total_cached_tokens ?? steps.cacheRead,
    output: metrics.total_completion_tokens,
  });
}

/** Harbor writes 0 for a model whose price it does not know, and marks some figures as its own estimate. */
export function statedCost(metrics: JsonObject, ofSteps: number | null): number | null {
  if (/estimate/.test(String(asObject(metrics.extra).cost_source))) return null;
  return (asNumber(metrics.total_cost_usd) ?? ofSteps) || null;
}
