import type { Attempt, AttemptCheck } from "../record/formats/attempt.ts";
import type { VerdictStatus } from "../record/formats/check.ts";
import type { Arm, Inputs } from "../record/formats/experiment.ts";
import type { Fault, Undecided } from "../record/formats/fault.ts";
import type { Starter } from "../record/starter.ts";
import type { Confinement } from "../system/process/confinement.ts";
import type { Agent, AgentRun, Assignment } from "./agents/agent.ts";
import type { SealedWork } from "./seal-workspace.ts";

/** A request to an agent, and how its work is graded. Scenarios, corpora and discovery each make these for trial.ts. */
export interface Task extends Pick<Inputs["tasks"][number], "noDocsPrompt" | "digest"> {
  id: string;
  title: string;
  /** As the manifest records it. An arm may replace it, so the agent is given each round's own. */
  prompt: string;
  /** For each round of the agent's work. */
  timeoutMs: number;
  /** Whether its rows hold the `repairs` figures even in a run that allows no repair. */
  countsRounds?: boolean;
  /** Whether that arm is served docs, about which the agent can then be asked. */
  servesDocs?(arm: PlannedArm): boolean;
  /** Throws where this machine lacks a program that grading needs. */
  requireTools(): void;
  /** Does what all its attempts share, before the first attempt of the run. What it puts on `held` lasts until the last. */
  prepare?(machine: Pick<Trial, "confinement" | "signal">, held: AsyncDisposableStack): Promise<void>;
  /** Seeds the workspace. What it puts on `held`, such as an account, lasts for the whole trial. An error ends the run. */
  open(trial: Trial, held: AsyncDisposableStack): Promise<Setup>;
}

export interface PlannedArm extends Omit<Arm, "env"> {
  /** The agent and the model that scenario.yaml gives it. */
  declared?: { agent?: string; model?: string };
  /** Undefined takes a variable away. */
  env: Record<string, string | undefined>;
}

/** Where one attempt takes place, and with what. */
export interface Trial {
  arm: PlannedArm;
  /** `NAME.trial`. It does not exist yet. */
  folder: string;
  /** `NAME.log`, which only a trial with a sandbox writes. */
  log: string;
  /** New, empty and outside any repository. */
  workspace: string;
  agent: Agent;
  confinement: Confinement;
  signal: AbortSignal;
  now(): number;
}

/** A task that is open in one trial. */
export interface Setup {
  /** What the workspace began as, where each seal is to hold the difference from that. */
  starter?: Starter;
  /**
   * Starts what the agent needs while it works, such as the sandbox. What it puts on `running` is stopped before the
   * work is sealed. An error with exit code 3 makes a first round void.
   */
  startRound(running: AsyncDisposableStack): Promise<Round>;
  grade(sealed: SealedWork): Promise<Grade>;
  /** Called after the last round. Gives what this kind of task adds to the attempt's row. */
  end?(): Pick<Attempt, "flags" | "discovery">;
}

/** One stretch of the agent's work: the first try, or a repair. */
export interface Round {
  /** The prompt, and what else the agent is given. `env` is added to the arm's. */
  assignment: Pick<Assignment, "prompt"> &
    Partial<Omit<Assignment, "record" | "workspace" | "keptIn" | "timeoutMs" | "signal">>;
  /** Called once the agent has stopped. Gives the round's faults, the run's own among them, the likeliest cause first. */
  finish(run: AgentRun): Promise<Fault[]>;
}

/** What the checks say of one round's work. */
export interface Grade {
  status: VerdictStatus;
  checks: AttemptCheck[];
  flags: string[];
  /** Why the status is undetermined. */
  undecided?: Undecided;
  /** What kept the checks from running, where that is not the app's doing. */
  fault?: Fault;
}

/** The fault that ended the agent's run, as a list. */
export function ownFaults(run: AgentRun | undefined): Fault[] {
  return run?.fault ? [run.fault] : [];
}
