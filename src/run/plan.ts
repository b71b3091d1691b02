import type { Attempt } from "../record/formats/attempt.ts";
import type { Arm, Inputs } from "../record/formats/experiment.ts";
import type { Fault } from "../record/formats/fault.ts";
import type { Confinement } from "../system/process/confinement.ts";
import type { ConfinementChoice } from "../system/process/find-confinement.ts";
import type { Agent } from "./agents/agent.ts";
import type { Builtins, PackageChoice } from "./builtin.ts";

/** What the user asked for, parsed. */
export interface RunRequest extends ConfinementChoice {
  builtins: Builtins;
  scenario?: string;
  corpus?: string;
  agent: string;
  model?: string;
  arms?: string[];
  compare?: { name: string; value: string };
  env: Record<string, string>;
  k?: number;
  only?: string[];
  repairs: number;
  timeoutMs?: number;
  jobs?: number;
  budget?: number;
  promptFile?: string;
  package?: PackageChoice;
  /** The agent picks its own stack, and must never hear of `target`. */
  discovery?: { target?: string };
  /** Only this share of the attempts is made. `index` counts from 1. */
  shard?: { index: number; of: number };
  out?: string;
  /** For the manifest: the words that would run it again. */
  command: string[];
  signal: AbortSignal;
  now(): number;
  onProgress(text: string): void;
}

export interface PlannedArm extends Omit<Arm, "env"> {
  /** Undefined takes a variable away. */
  env: Record<string, string | undefined>;
}

/** One attempt that the experiment needs. */
export interface Slot {
  task: string;
  arm: PlannedArm;
  attempt: number;
}

export interface TrialSetting extends Pick<RunRequest, "repairs" | "signal" | "now"> {
  slot: Slot;
  /** Where the trial goes, without `.log` or `.trial`. */
  stem: string;
  /** New, empty and outside any repository. */
  workspace: string;
  agent: Agent;
  confinement: Confinement;
  onProgress(text: string): void;
}

/** `fault` is the one that decided its status, if one did. */
export type Outcome = Omit<Attempt, "task" | "arm" | "attempt"> & { fault?: Fault };

/** An experiment of one kind, checked and ready to run. */
export interface Plan
  extends AsyncDisposable,
    Pick<Inputs, "kind" | "name" | "tasks" | "digests" | "timeoutMs"> {
  arms: PlannedArm[];
  k: number;
  /** Each task's own time limit, for where `timeoutMs` is null. */
  taskTimeoutsMs?: ReadonlyMap<string, number>;
  /**
   * What keeps trials of the user's API from running side by side: one state for all, one port for its command, or one
   * server on this machine, whose webhooks do not say which trial's port 3000 they are for.
   */
  upstream?: "shared" | "fixed port" | "calls back";
  /** Addresses that the task itself sends the agent to. */
  allow?: string[];
  /** The user's files that the experiment is made from. An agent must not read them. */
  sources: string[];
  warnings: string[];
  /** Called once the agent is known, before anything is run or written. It may refuse, or add to `warnings`. */
  vetAgent?(agent: Agent, confinement: Confinement): Promise<void>;
  /** Throws where this machine lacks what judging needs. */
  requireTools(): void;
  runTrial(setting: TrialSetting): Promise<Outcome>;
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
