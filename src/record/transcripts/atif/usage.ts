import { asObject, asText, type JsonObject } from "../../../system/json.ts";
import { withSideRequests } from "../claude/usage.ts";
import {
  amount,
  type Counts,
  contains,
  countsWithCacheInInput,
  larger,
  minus,
  NO_COUNTS,
  signature,
  sum,
  totalOf,
} from "../counts.ts";
import { asNumber } from "../values.ts";

/** A step that has metrics. */
export interface Metered {
  key: string;
  at: number | null;
  /** Its `input` is `prompt_tokens` less the cache reads, and so may take in the cache writes. */
  stated: Counts;
  /** Claude's own breakdown, which Harbor passes on. */
  iterations: unknown;
  costUsd: number | null;
  /** The converter's name for the request to the model. */
  request: string | undefined;
  /** The step before it, of the same agent and prompt, if that states the same input. */
  twin?: Metered;
}

export interface TrajectoryUsage {
  /** What each step adds. */
  turns: { key: string; at: number | null; counts: Counts }[];
  counts: Counts;
  costUsd: number | null;
  /** Steps that were added up, though they may repeat the step before. */
  doubtful: number;
}

export function meteredStep(step: JsonObject, at: number | null): Omit<Metered, "key"> {
  const metrics = asObject(step.metrics);
  const extra = asObject(metrics.extra);
  const { requestId, request_id, message_id, response_id, id } = { ...extra, ...asObject(step.extra) };
  const stated = {
    ...countsWithCacheInInput({
      input: metrics.prompt_tokens,
      cacheRead: metrics.cached_tokens,
      output: metrics.completion_tokens,
    }),
    cacheWrite: amount(extra.cache_creation_input_tokens ?? extra.cache_write_input_tokens),
  };
  const request = asText(message_id ?? response_id ?? requestId ?? request_id ?? id);
  return { at, stated, iterations: extra.iterations, costUsd: asNumber(metrics.cost_usd), request };
}

/** Equal for the steps of one request. Their output may differ, as it is written while it grows. */
export function inputOf({ stated }: Metered): string {
  return signature({ ...stated, output: 0 });
}

/** A document's usage, with each request counted once however many steps a converter made of it. */
export function usageOf(document: JsonObject, steps: readonly Metered[]): TrajectoryUsage {
  // Older versions of Harbor leave cache writes out of `prompt_tokens`, which shows where they would not fit in it.
  const writesApart = steps.some(({ stated }) => stated.input < stated.cacheWrite);
  const split = (all: Counts): Counts =>
    writesApart || all.input < all.cacheWrite ? all : { ...all, input: all.input - all.cacheWrite };
  const metrics = asObject(document.final_metrics);
  const everyStep = sum(steps.map(({ stated }) => split(stated)));
  const final = split(finalCounts(metrics, everyStep));

  const twins = steps.filter(({ twin }) => twin);
  const lessTwins = minus(everyStep, sum(twins.map(({ stated }) => split(stated))));
  // Claude Code sends the whole conversation each time, so no two of its requests have the same input.
  const twinsRepeat =
    asObject(document.agent).name === "claude-code" || totalOf(final) === totalOf(lessTwins);
  const isNamed = ({ request, twin }: Metered): boolean => Boolean(request && twin?.request);
  const repeats = (step: Metered): boolean =>
    step.twin !== undefined && (isNamed(step) ? step.request === step.twin.request : twinsRepeat);

  const soFar = new Map<Metered | undefined, Counts>();
  const turns = steps.map((step) => {
    const before = (repeats(step) && soFar.get(step.twin)) || NO_COUNTS;
    const whole = larger(before, withSideRequests(split(step.stated), step.iterations));
    soFar.set(step, whole);
    return { key: step.key, at: step.at, counts: minus(whole, before) };
  });
  const ofSteps = sum(turns.map((turn) => turn.counts));
  const sumsRepeats = steps.some(repeats) && contains(final, everyStep);
  const stated = sumsRepeats ? sum([ofSteps, minus(final, everyStep)]) : final;
  const all = larger(ofSteps, stated);

  const once = costOf(steps.filter((step) => !repeats(step)));
  const finalCost = asNumber(metrics.total_cost_usd);
  const sumsCosts = finalCost === null || (sumsRepeats && Math.abs(finalCost - (costOf(steps) ?? 0)) < 1e-6);
  const costUsd = sumsCosts ? (all === ofSteps ? once : null) : finalCost;
  // Harbor writes 0 for a model whose price it does not know, and marks some figures as its own estimate.
  const isEstimate = /estimate/.test(String(asObject(metrics.extra).cost_source));
  // Where the input never changes, as with a scripted model, its being equal says nothing.
  const varies = new Set(steps.map(inputOf)).size > 1;
  const doubtful = varies ? twins.filter((step) => !repeats(step) && !isNamed(step)).length : 0;
  return { turns, counts: all, costUsd: isEstimate ? null : costUsd || null, doubtful };
}

function costOf(steps: readonly Metered[]): number | null {
  return steps.reduce<number | null>(
    (all, { costUsd }) => (all === null || costUsd === null ? null : all + costUsd),
    0,
  );
}

function finalCounts(metrics: JsonObject, steps: Counts): Counts {
  const extra = asObject(metrics.extra);
  return {
    ...countsWithCacheInInput({
      input: metrics.total_prompt_tokens,
      cacheRead: metrics.total_cached_tokens ?? steps.cacheRead,
      output: metrics.total_completion_tokens,
    }),
    cacheWrite: amount(
      extra.total_cache_creation_input_tokens ??
        extra.total_cache_write_input_tokens ??
        (metrics.total_prompt_tokens ? steps.cacheWrite : 0),
    ),
  };
}
