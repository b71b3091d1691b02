import { PdeskError } from "../../system/error.ts";
import { asArray, asObject, parseJson } from "../../system/json.ts";
import { readTextFile } from "../../system/text/text-file.ts";
import type { Attempt } from "../formats/attempt.ts";
import { readTranscript } from "../transcripts/read.ts";
import { asTime } from "../transcripts/values.ts";
import type { HarborTrial } from "./trial.ts";

export interface Spending
  extends Pick<Attempt, "tokens" | "tokensLowerBound" | "costUsd" | "agentMs" | "startedAt" | "elapsedMs"> {
  /** The trajectory, if it can be read, and otherwise why not. */
  transcript?: string;
  problem?: string;
  /** Undefined where nothing shows it either way. */
  modelSpoke?: boolean;
}

/** By the trajectory, which takes in subagents, and otherwise by Harbor's own totals. */
export async function spendingOf({ result, trajectory }: HarborTrial): Promise<Spending> {
  const { n_input_tokens: input, n_output_tokens: output, cost_usd: costUsd } = result?.agent_result ?? {};
  const stated: Spending = {
    tokens: typeof input === "number" && typeof output === "number" ? input + output : null,
    costUsd,
    agentMs: spanOf(result?.agent_execution),
    startedAt: asTime(result?.started_at) ?? undefined,
    elapsedMs: spanOf(result),
    modelSpoke: output ? true : undefined,
  };
  if (trajectory === undefined) return stated;
  try {
    const { tokens, calls, ...read } = await readTranscript([trajectory], () => null);
    return {
      ...stated,
      ...(tokens && { tokens: tokens.total, tokensLowerBound: tokens.lowerBound }),
      costUsd: read.costUsd ?? costUsd,
      transcript: trajectory,
      modelSpoke: Boolean(output || tokens?.output) || calls.length > 0 || hasReply(trajectory),
    };
  } catch (error) {
    if (error instanceof PdeskError) return { ...stated, problem: error.message };
    throw error;
  }
}

function hasReply(trajectory: string): boolean {
  const { steps } = asObject(parseJson(readTextFile(trajectory, "the trajectory", 256)));
  return asArray(steps).some((step) => asObject(step).source === "agent");
}

function spanOf(
  phase: { started_at?: unknown; finished_at?: unknown } | null | undefined,
): number | undefined {
  const [from, to] = [asTime(phase?.started_at), asTime(phase?.finished_at)];
  return from !== null && to !== null && to >= from ? to - from : undefined;
}
