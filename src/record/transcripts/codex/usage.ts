import { asObject, asText, type JsonObject } from "../../../system/json.ts";
import {
  type Counts,
  contains,
  countsWithCacheInInput,
  minus,
  NO_COUNTS,
  signature,
  totalOf,
} from "../counts.ts";
import type { Reading } from "../reading.ts";

export function codexCounts(value: unknown): Counts {
  const usage = asObject(value);
  return countsWithCacheInInput({
    input: usage.input_tokens,
    cacheWrite: usage.cache_write_input_tokens,
    cacheRead: usage.cached_input_tokens,
    output: usage.output_tokens,
  });
}

export interface RolloutUsage {
  snapshot(info: JsonObject, at: number | null): void;
  record(payload: JsonObject, at: number | null): void;
}

/**
 * Turns a rollout's running counter into turns. A turn's key is the counter's value, because a fork
 * replays its parent's snapshots with new timestamps.
 */
export function rolloutUsage(reading: Reading): RolloutUsage {
  let counter: Counts | undefined;
  let hasRecords = false;

  function advance(total: Counts, last: Counts, at: number | null, owner = ""): void {
    const before = minus(total, last);
    const inherits = reading.parent !== null && totalOf(last) > 0 && contains(total, last);
    if (!counter && inherits && totalOf(before) > 0) {
      reading.setTurn(signature(before), { counts: before, at, inherited: true });
      counter = before;
    }
    const previous = counter ?? NO_COUNTS;
    // The counter starts again when some versions resume a session.
    const restart = totalOf(last) > 0 ? last : total;
    const counts = contains(total, previous) ? minus(total, previous) : restart;
    counter = total;
    const key = signature(total) + owner;
    if (totalOf(counts) === 0 || reading.turns.has(key)) return;
    reading.setTurn(key, { counts: { ...counts, faulty: total.faulty }, at });
    reading.calls.chargeTo(key);
  }

  return {
    snapshot(info, at) {
      if (hasRecords || !info.total_token_usage) return;
      advance(codexCounts(info.total_token_usage), codexCounts(info.last_token_usage), at);
    },
    // A record is written before the turn's commands run and a snapshot after, so it survives a kill.
    record(payload, at) {
      if (!payload.thread_token_usage) return;
      hasRecords = true;
      const thread = asText(payload.thread_id);
      const owner = reading.parent !== null && thread === reading.session ? ` ${thread}` : "";
      advance(codexCounts(payload.thread_token_usage), codexCounts(payload.usage), at, owner);
    },
  };
}
