import { asObject } from "../../../system/json.ts";
import { type Counts, counts, sum } from "../counts.ts";
import { objectsIn } from "../values.ts";

export function messageCounts(value: unknown): Counts {
  const usage = asObject(value);
  return counts({
    input: usage.input_tokens,
    cacheWrite: usage.cache_creation_input_tokens,
    cacheRead: usage.cache_read_input_tokens,
    output: usage.output_tokens,
  });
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
