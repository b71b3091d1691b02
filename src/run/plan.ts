import type { Inputs } from "../record/formats/experiment.ts";
import type { Prices } from "../record/formats/money.ts";
import {
  attemptsInShard,
  keepsArmsTogether,
  type Shard,
  type Size,
  shardOf,
} from "../record/formats/shard.ts";
import type { CheckAdvice, RunWarning } from "../show/run-warning.ts";
import type { Confinement } from "../system/process/confinement.ts";
import type { ConfinementChoice } from "../system/process/find-confinement.ts";
import type { Agent } from "./agents/agent.ts";
import type { Builtins, PackageChoice } from "./builtin.ts";
import type { PlannedArm, Task } from "./task.ts";

/** What a flag may set for every agent, or for one. */
export interface AgentSettings {
  model?: string;
  env: Record<string, string>;
  /** False asks for none. A text is the command line that goes on with the agent's conversation. */
  debrief?: string | false;
  /** `transcript` is the user's word that a command's transcript states its cost. */
  prices?: Prices | "transcript";
}

export interface Budget {
  unit: "tokens" | "costUsd";
  amount: number;
}

/** What the user asked for, parsed. */
export interface RunRequest extends ConfinementChoice, AgentSettings {
  builtins: Builtins;
  /** Every arm is run with each. */
  agents: string[];
  /** The settings that are for one agent alone, by its label. */
  byAgent?: ReadonlyMap<string, AgentSettings>;
  arms?: string[];
  compare?: { name: string; value: string };
  k?: number;
  only?: string[];
  repairs: number;
  timeoutMs?: number;
  jobs?: number;
  budget?: Budget;
  promptFile?: string;
  /** Gives the docs of each trial a public address too. */
  tunnel?: boolean;
  package?: PackageChoice;
  /** Only this share of the attempts is made. `index` counts from 1. */
  shard?: { index: number; of: number };
  out?: string;
  /** For the manifest: the words that would run it again. */
  command: string[];
  signal: AbortSignal;
  now(): number;
}

/** One attempt that the experiment needs. */
export interface Slot {
  task: string;
  arm: PlannedArm;
  attempt: number;
}

/** An experiment's tasks and arms, checked and ready to run. The command line makes one, and hands it to `prepare`. */
export interface Plan extends Pick<Inputs, "kind" | "name" | "suite" | "digests" | "timeoutMs"> {
  tasks: Task[];
  arms: PlannedArm[];
  k: number;
  /** The MCP server that the agent will be given, which the check of its login tries too. */
  needsMcp?: "docs" | "search";
  /**
   * What keeps trials of the user's API from running side by side: one state for all, one port for its command, or one
   * server on this machine, whose webhooks do not say which trial's port 3000 they are for.
   */
  upstream?: "shared" | "fixed port" | "calls back";
  /** Addresses that the task itself sends the agent to. */
  allow?: string[];
  /** The user's files that the experiment is made from. An agent must not read them. */
  sources: string[];
  warnings: RunWarning[];
  /** For a scenario whose evidence is the user's own, which `pdesk check` should have tested first. */
  toCheck?: CheckAdvice;
  /** For a run that claims no rate: what a dry run says in place of the effect that it could find. */
  noRate?: string;
  /** Called once for each agent, before anything is run or written. It may refuse, or give more warnings. */
  vetAgent?(agent: Agent, confinement: Confinement): Promise<RunWarning[]>;
}

/** The arms of `--compare`, or the given ones as they are. */
export function withComparison(arms: PlannedArm[], compare: RunRequest["compare"]): PlannedArm[] {
  if (!compare) return arms;
  const [arm = { mode: null, env: {} }] = arms;
  return [
    { ...arm, name: "baseline", env: { ...arm.env, [compare.name]: undefined } },
    { ...arm, name: "candidate", env: { ...arm.env, [compare.name]: compare.value } },
  ];
}

/** Each round of attempts is finished in every arm before the next, so that a change over time meets all arms alike. */
export function* slotsOf({ tasks, arms, k }: Pick<Plan, "tasks" | "arms" | "k">): Generator<Slot> {
  for (let attempt = 1; attempt <= k; attempt++) {
    for (const { id } of tasks) for (const arm of arms) yield { task: id, arm, attempt };
  }
}

/** The attempts that one start of `run` is responsible for. */
export interface Share {
  total: number;
  /** In the order of the whole experiment, so that the arms stay interleaved. */
  slots(): IteratorObject<Slot>;
  warnings: RunWarning[];
}

export function shareOf(plan: Pick<Plan, "tasks" | "arms" | "k">, shard: Shard = { index: 1, of: 1 }): Share {
  const size: Size = { tasks: plan.tasks.length, arms: plan.arms.length, k: plan.k };
  const places = new Map(plan.tasks.map(({ id }, index) => [id, index]));
  const isOurs = ({ task, arm, attempt }: Slot): boolean =>
    shardOf(size, shard.of, { task: places.get(task) ?? 0, arm: plan.arms.indexOf(arm), attempt }) ===
    shard.index;
  const rounds = size.tasks * size.k;
  const splitsArms = size.arms > 1 && !keepsArmsTogether(size, shard.of);
  return {
    total: attemptsInShard(size, shard),
    slots: () => slotsOf(plan).filter(isOurs),
    warnings: splitsArms ? [{ code: "arms_split", rounds, shards: shard.of }] : [],
  };
}
