import { basename, relative } from "node:path";
import type { SourceRow } from "../runs/locate.ts";
import type { ReadWarning } from "../runs/warnings.ts";
import type { HarborAgent } from "./agent.ts";
import { modelErrorOf } from "./model-error.ts";
import { spendingOf } from "./spending.ts";
import type { HarborTrial } from "./trial.ts";
import { verdictOn } from "./verdict.ts";

/** A trial, and where it stands in its experiment. */
export interface Placed {
  trial: HarborTrial;
  agent: HarborAgent;
  task: string;
  arm: string;
}

/** Attempts are numbered in the order in which they began. A void shares its number with the next, as in `run`. */
export async function rowsOf(
  job: string,
  trials: readonly Placed[],
): Promise<{ rows: SourceRow[]; warnings: ReadWarning[] }> {
  const read = [];
  for (const placed of trials)
    read.push({
      ...placed,
      spent: await spendingOf(placed.trial),
      modelError: await modelErrorOf(placed.trial),
    });
  read.sort((a, b) => (a.spent.startedAt ?? Number.MAX_VALUE) - (b.spent.startedAt ?? Number.MAX_VALUE));
  const recordsItself = new Set(read.flatMap(({ agent, trial }) => (trial.trajectory ? agent.label : [])));
  const scored = new Map<string, number>();
  const warnings: ReadWarning[] = [];
  let partialRewards = 0;

  const rows = read.map(({ trial, agent, task, arm, spent, modelError }): SourceRow => {
    const { transcript, problem, modelSpoke, ...figures } = spent;
    // A kill may lose a trajectory, but an agent that ends by itself and leaves none never got to work.
    const leftNothing =
      !trial.trajectory &&
      recordsItself.has(agent.label) &&
      trial.result?.exception_info?.exception_type !== "AgentTimeoutError";
    const { partialReward, ...verdict } = verdictOn(
      trial,
      agent,
      modelSpoke ?? (leftNothing ? false : undefined),
      modelError,
    );
    if (partialReward) partialRewards++;
    if (problem) warnings.push({ code: "harbor_trajectory", error: problem });
    const cell = JSON.stringify([arm, task]);
    const attempt = (scored.get(cell) ?? 0) + 1;
    if (verdict.status !== "void") scored.set(cell, attempt);
    const { checks, flags, contamination } = verdict.status === "void" ? {} : (trial.grade ?? {});
    // What reads no docs would have every page blamed for not being found.
    const log = trial.log && !agent.isStandIn ? relative(job, trial.log) : undefined;
    return {
      place: trial.folder,
      transcripts: transcript ? [transcript] : [],
      attempt: {
        ...{ task, arm, attempt, ...figures, ...verdict, checks, flags, contamination, log },
        ...(verdict.timedOut && { tokensLowerBound: true }),
        trial: basename(trial.folder),
      },
    };
  });

  if (partialRewards > 0)
    warnings.unshift({ code: "partial_rewards", path: job, unit: "trial", count: partialRewards });
  return { rows, warnings: [...agentWarnings(job, trials), ...warnings] };
}

function agentWarnings(job: string, trials: readonly Placed[]): ReadWarning[] {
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
export function versionsOf(trials: readonly Placed[]): string[] {
  const versions = trials.flatMap(({ trial }) => trial.result?.agent_info?.version ?? []);
  return [...new Set(versions)].filter((version) => version !== "unknown").sort();
}
