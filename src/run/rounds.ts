import type { AttemptCheck } from "../record/formats/attempt.ts";
import type { Verdict } from "../record/formats/check.ts";
import { type Fault, faultFrom, statusOf } from "../record/formats/fault.ts";
import { EXIT, PdeskError } from "../system/error.ts";
import type { AgentRun, Assignment } from "./agents/agent.ts";
import { watchDisk } from "./disk-watch.ts";
import { ownAttemptsIn } from "./own-attempts.ts";
import type { Outcome, TrialSetting } from "./plan.ts";
import { repairPrompt } from "./repair-prompt.ts";
import { sealWorkspace } from "./seal-workspace.ts";

export interface Judgement {
  status: Verdict;
  checks: AttemptCheck[];
  flags?: string[];
  /** Why it is undetermined. */
  reason?: string;
  /** What kept the checks from deciding. */
  fault?: Fault;
}

/** Has the agent do one round of work. */
export type Work = (request: string, more?: Partial<Assignment>) => Promise<AgentRun>;

export interface Exercise {
  timeoutMs: number;
  /** Whether the four figures are wanted even with no repairs. */
  countsRounds?: boolean;
  /** Sets the scene for one round and calls `work` once. Gives the faults that the scene had meanwhile. */
  stage(work: Work): Promise<Fault[]>;
  /** Seals the workspace and judges it. */
  judge(): Promise<Judgement>;
}

/** The agent's first try, then a repair for each failed judgement while repairs are left. */
export async function runRounds(setting: TrialSetting, exercise: Exercise): Promise<Outcome> {
  const { stem, signal, now, onProgress } = setting;
  using disk = watchDisk();
  const runs: AgentRun[] = [];
  let firstPass: Verdict | undefined;
  let failed: Judgement | undefined;

  for (;;) {
    const full = disk.fault();
    const { run, faults } = full
      ? { faults: [full] }
      : await workOnce(setting, exercise, runs.length + 1, failed);
    if (run) runs.push(run);
    const isCutOff = faults.some(({ cause }) => cause === "outside");
    const { fault: unchecked, ...judgement }: Partial<Judgement> =
      run && !isCutOff ? await judged(exercise, signal) : {};
    const { status, fault } = statusOf({
      faults: [...faults, disk.fault()].filter((each) => each !== undefined),
      isRepair: failed !== undefined,
      timedOut: run?.timedOut,
      checked: unchecked ?? judgement.status,
    });
    const why = fault && {
      reason: failed && isCutOff ? `Its repair was cut off. ${fault.reason}` : fault.reason,
      fault,
    };
    if (status === "void") return { status, ...spentIn(runs), ...why };

    firstPass ??= status;
    if (status === "fail" && judgement.status === "fail" && runs.length <= setting.repairs) {
      failed = { checks: [], ...judgement, status };
      onProgress(`repair ${runs.length} of ${setting.repairs}`);
      continue;
    }
    if (run && isCutOff) judgement.flags = (await sealWorkspace(setting)).flags;
    const counted = exercise.countsRounds || setting.repairs > 0;
    return {
      ...{ ...judgement, status, ...spentIn(runs), ...why },
      flags: judgement.flags ?? [],
      confirmedMs: status === "pass" && runs[0] ? now() - runs[0].startedAt : null,
      claim: run?.claim,
      timedOut: run?.timedOut,
      repairs: counted
        ? {
            firstPass,
            rounds: runs.length - 1,
            ownAttempts: await ownAttemptsIn(`${stem}.trial`),
            final: status,
          }
        : undefined,
    };
  }
}

/** One round of work. There is no run where the scene could not be set. */
async function workOnce(
  setting: TrialSetting,
  { stage, timeoutMs }: Exercise,
  round: number,
  failed: Judgement | undefined,
): Promise<{ run?: AgentRun; faults: Fault[] }> {
  const { agent, workspace, stem, slot, signal } = setting;
  let run: AgentRun | undefined;
  let hasBegun = false;
  const work: Work = async (request, more) => {
    hasBegun = true;
    run = await agent.run({
      prompt: failed ? repairPrompt(request, failed.checks) : request,
      record: `${stem}.trial/transcript/${round}`,
      env: slot.arm.env,
      ...{ workspace, timeoutMs, signal, ...more },
    });
    return run;
  };
  const ofScene = await stage(work).catch((error: unknown) => {
    signal.throwIfAborted();
    // An error that ended the whole run here would have the attempt made again on resuming, as a void is.
    if (hasBegun || failed) return [faultFrom(error, "unknown")];
    if (error instanceof PdeskError && error.exitCode === EXIT.environment)
      return [faultFrom(error, "outside")];
    throw error;
  });
  return { run, faults: run?.fault ? [await explained(run.fault, setting), ...ofScene] : ofScene };
}

/** An error that says nothing of its cause is the API's own if the API also refuses a greeting with no work in it. */
async function explained(fault: Fault, { agent, slot, signal }: TrialSetting): Promise<Fault> {
  if (fault.kind !== "unexplained") return fault;
  try {
    await agent.checkLogin(slot.arm.env, signal);
    return fault;
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof PdeskError)) return fault;
    const reason = `The agent ended on an error, and a greeting with no work in it then failed too. ${error.message}`;
    return { ...faultFrom(error, "outside"), reason };
  }
}

async function judged(exercise: Exercise, signal: AbortSignal): Promise<Judgement> {
  try {
    return await exercise.judge();
  } catch (error) {
    signal.throwIfAborted();
    return { status: "undetermined", checks: [], fault: faultFrom(error, "unknown") };
  }
}

/** A sum is known only where every round's part is. */
function spentIn(runs: readonly AgentRun[]): Omit<Outcome, "status"> {
  const total = (partOf: (run: AgentRun) => number | null | undefined): number | null =>
    runs.reduce<number | null>(
      (sum, run) => {
        const part = partOf(run);
        return sum === null || typeof part !== "number" ? null : sum + part;
      },
      runs.length > 0 ? 0 : null,
    );
  const refusedHosts = [...new Set(runs.flatMap((run) => run.refusedHosts ?? []))];
  return {
    tokens: total(({ tokens }) => tokens?.total),
    tokensLowerBound: runs.some(({ tokens }) => tokens?.lowerBound),
    costUsd: total(({ costUsd }) => costUsd),
    agentMs: total(({ startedAt, endedAt }) => endedAt - startedAt),
    ...(refusedHosts.length > 0 && { refusedHosts }),
    contamination: [...new Set(runs.flatMap(({ contamination }) => contamination))],
  };
}
