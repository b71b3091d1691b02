import { asObject, type JsonObject } from "../../../system/json.ts";
import {
  amount,
  type Counts,
  counts,
  countsWithCacheInInput,
  larger,
  NO_COUNTS,
  sum,
  totalOf,
} from "../counts.ts";
import { objectsIn } from "../values.ts";

/**
 * The usage of one prompt. ACP does not say whether input includes the cache or output includes thoughts,
 * and agents differ, so `totalTokens` decides.
 */
export function promptCounts(reply: JsonObject, agent: string): Counts {
  const usage = asObject(reply.usage);
  const reported = {
    input: usage.inputTokens,
    cacheWrite: usage.cachedWriteTokens,
    cacheRead: usage.cachedReadTokens,
    output: usage.outputTokens,
  };
  const [total, thoughts] = [amount(usage.totalTokens), amount(usage.thoughtTokens)];
  const apart = counts(reported);
  const within = countsWithCacheInInput(reported);
  const fits = (each: Counts): boolean => [0, thoughts].includes(total - totalOf(each));
  const split = !fits(apart) && fits(within) ? within : apart;
  // Gemini CLI leaves thoughts out of its total as well.
  const thoughtsApart = total > totalOf(split) || /gemini/i.test(agent);
  const main = { ...split, output: split.output + (thoughtsApart ? thoughts : 0) };
  return larger(main, allModels(reply, agent));
}

/** Claude's adapter gives the main loop as `usage`, and every model, subagents' included, here. */
export function allModels(reply: JsonObject, agent: string): Counts {
  if (!/claude/i.test(agent)) return NO_COUNTS;
  const models = objectsIn(asObject(asObject(reply._meta).quota).model_usage);
  return sum(
    models
      .map((model) => asObject(model.token_count))
      .map((used) =>
        counts({
          input: used.inputTokens,
          cacheWrite: used.cachedWriteTokens,
          cacheRead: used.cachedInputTokens,
          output: used.outputTokens,
        }),
      ),
  );
}
