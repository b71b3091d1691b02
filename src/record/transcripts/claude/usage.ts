import { asObject } from "../../../system/json.ts";
import { amount, type Counts, counts, countsWithCacheInInput, larger, sum } from "../counts.ts";
import { objectsIn } from "../values.ts";

export function messageCounts(value: unknown): Counts {
  return withSideRequests(requestCounts(value), asObject(value).iterations);
}

/**
 * A reply's own figures leave out what the API ran on the side: an advisor, a compaction, or a model that declined
 * before another took over. Only its `iterations` list those.
 */
export function withSideRequests(own: Counts, iterations: unknown): Counts {
  const listed = objectsIn(iterations);
  if (listed.length === 0) return own;
  const { replies = [], side = [] } = Object.groupBy(listed, ({ type }) =>
    type === "advisor_message" || type === "compaction" ? "side" : "replies",
  );
  const all = sum([larger(own, sum(replies.map(requestCounts))), ...side.map(requestCounts)]);
  return { ...all, faulty: own.faulty };
}

function requestCounts(value: unknown): Counts {
  const usage = asObject(value);
  const reported = {
    input: usage.input_tokens,
    cacheWrite: usage.cache_creation_input_tokens,
    cacheRead: usage.cache_read_input_tokens,
    output: usage.output_tokens,
  };
  // Programs that borrow this shape may have the cache inside the input, which their own total then shows.
  const hasCacheInInput = usage.total_tokens === amount(reported.input) + amount(reported.output);
  const asOne = hasCacheInInput ? countsWithCacheInInput(reported) : undefined;
  return asOne && !asOne.faulty ? asOne : counts(reported);
}

/** Unlike a result's `usage`, this includes subagents and the small model's side jobs. */
export function allModelsCounts(modelUsage: unknown): Counts {
  const byModel = objectsIn(Object.values(asObject(modelUsage))).map((usage) =>
    counts({
      input: usage.inputTokens,
      cacheWrite: usage.cacheCreationInputTokens,
      cacheRead: usage.cacheReadInputTokens,
      output: usage.outputTokens,
    }),
  );
  return sum(byModel);
}
