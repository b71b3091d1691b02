import { basename, relative } from "node:path";
import { PdeskError } from "../../system/error.ts";
import { asArray, asObject, parseJson } from "../../system/json.ts";
import { readTextFile } from "../../system/text/text-file.ts";
import type { Attempt } from "../formats/attempt.ts";
import type { SourceRow } from "../runs/locate.ts";
import type { ReadWarning } from "../runs/warnings.ts";
import { readTranscript } from "../transcripts/read.ts";
import { asTime } from "../transcripts/values.ts";
import type { HarborAgent } from "./agent.ts";
import type { HarborTrial } from "./trial.ts";
import { type HarborVerdict, type ModelSigns, modelErrorOf, verdictOn } from "./verdict.ts";

/** A trial, and where it stands in its experiment. */
export interface PlacedTrial {
  trial: HarborTrial;
  agent: HarborAgent;
  task: string;
  arm: string;
}

type ReadTrial = PlacedTrial & { usage: Usage; modelError: ModelSigns["modelError"] };

/** Attempts are numbered in the order in which they began. A void shares its number with the next, as in `run`. */
export async function rowsOf(
  job: string,
  trials: readonly PlacedTrial[],
): Promise<{ rows: SourceRow[]; warnings: ReadWarning[] }> {
  const read: ReadTrial[] = [];
  for (const placed of trials)
    read.push({
      ...placed,
      usage: await usageOf(placed.trial),
      modelError: await modelErrorOf(placed.trial),
    });
  read.sort((a, b) => (a.usage.startedAt ?? Number.MAX_VALUE) - (b.usage.startedAt ?? Number.MAX_VALUE));
  const withTrajectories = new Set(read.flatMap(({ agent, trial }) => (trial.trajectory ? agent.label : [])));
  const scored = new Map<string, number>();
  let partialRewards = 0;

  const rows = read.map((each) => {
    const verdict = verdictOn(each.trial, each.agent, modelSignsOf(each, withTrajectories));
    if (verdict.partialReward) partialRewards++;
    const cell = JSON.stringify([each.arm, each.task]);
    const attempt = (scored.get(cell) ?? 0) + 1;
    if (verdict.status !== "void") scored.set(cell, attempt);
    return rowOf(job, each, attempt, verdict);
  });

  const warnings = agentWarnings(job, trials);
  if (partialRewards > 0)
    warnings.push({ code: "partial_rewards", path: job, unit: "trial", count: partialRewards });
  for (const { usage } of read)
    if (usage.error) warnings.push({ code: "harbor_trajectory", error: usage.error });
  return { rows, warnings };
}

/** `withTrajectories` are the agents that left a trajectory in any trial of the job. */
function modelSignsOf(
  { trial, agent, usage, modelError }: ReadTrial,
  withTrajectories: ReadonlySet<string>,
): ModelSigns {
  // A kill may lose a trajectory, but an agent that ends by itself and leaves none never got to work.
  const leftNothing =
    !trial.trajectory &&
    withTrajectories.has(agent.label) &&
    trial.result?.exception_info?.exception_type !== "AgentTimeoutError";
  return { modelSpoke: usage.modelSpoke ?? (leftNothing ? false : undefined), modelError };
}

function rowOf(
  job: string,
  { trial, agent, task, arm, usage }: ReadTrial,
  attempt: number,
  { status, timedOut, reason }: HarborVerdict,
): SourceRow {
  const { transcript, error: _, modelSpoke: __, ...figures } = usage;
  const { checks, flags, contamination } = status === "void" ? {} : (trial.grade ?? {});
  // What reads no docs would have every page blamed for not being found.
  const log = trial.log && !agent.isStandIn ? relative(job, trial.log) : undefined;
  return {
    place: trial.folder,
    transcripts: transcript ? [transcript] : [],
    harborReason: reason,
    attempt: {
      ...{ task, arm, attempt, status, ...figures, checks, flags, contamination, log },
      ...(timedOut && { timedOut, tokensLowerBound: true }),
      trial: basename(trial.folder),
    },
  };
}

function agentWarnings(job: string, trials: readonly PlacedTrial[]): ReadWarning[] {
  const byAgent = [...Map.groupBy(trials, ({ agent }) => agent.name)];
  return [
    ...byAgent.flatMap(([agent, [first]]): ReadWarning[] =>
      first?.agent.isStandIn ? [{ code: "harbor_stand_in", job, agent }] : [],
    ),
    ...byAgent.flatMap(([agent, own]): ReadWarning[] => {
      const versions = versionsOf(own);
      return versions.length > 1 ? [{ code: "harbor_versions", job, agent, versions }] : [];
    }),
  ];
}

/** Harbor knows an agent's version only once it is installed. */
export function versionsOf(trials: readonly PlacedTrial[]): string[] {
  const versions = trials.flatMap(({ trial }) => trial.result?.agent_info?.version ?? []);
  return [...new Set(versions)].filter((version) => version !== "unknown").sort();
}

/** The tokens, money and time of one trial. */
interface Usage
  extends Pick<Attempt, "tokens" | "tokensLowerBound" | "costUsd" | "agentMs" | "startedAt" | "elapsedMs"> {
  /** The trajectory, if it can be read, and otherwise why not. */
  transcript?: string;
  error?: string;
  /** Undefined where nothing shows it either way. */
  modelSpoke?: boolean;
}

/** By the trajectory, which takes in subagents, and otherwise by Harbor's own totals. */
async function usageOf({ result, trajectory }: HarborTrial): Promise<Usage> {
  const { n_input_tokens: input, n_output_tokens: output, cost_usd: costUsd } = result?.agent_result ?? {};
  const stated: Usage = {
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
    if (error instanceof PdeskError) return { ...stated, error: error.message };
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
