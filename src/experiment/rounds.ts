import type { AgentRun, Assignment } from "../agents/agent.ts";
import type { AttemptCheck } from "../formats/attempt.ts";
import type { Verdict } from "../formats/check.ts";
import { EXIT, PdeskError } from "../formats/error.ts";
import { ownAttemptsIn } from "./own-attempts.ts";
import type { Outcome, TrialSetting } from "./plan.ts";
import { repairPrompt } from "./repair-prompt.ts";

const MOST_MASKED = 5;

export interface Judgement {
  status: Verdict;
  checks: AttemptCheck[];
  flags?: string[];
  /** Why it is undetermined. */
  reason?: string;
}

/** Has the agent do one round of work. */
export type Work = (request: string, more?: Partial<Assignment>) => Promise<AgentRun>;

export interface Exercise {
  timeoutMs: number;
  /** Whether the four figures are wanted even with no repairs. */
  countsRounds?: boolean;
  /** Sets the scene for one round, calls `work` once, and gives its run, with any fault that the scene had. */
  stage(work: Work): Promise<AgentRun>;
  /** Seals the workspace and judges it. Throws exit 3 where the machine is at fault. */
  judge(): Promise<Judgement>;
}

/** The agent's first try, then a repair for each failed judgement while repairs are left. */
export async function runRounds(setting: TrialSetting, exercise: Exercise): Promise<Outcome> {
  const { agent, workspace, stem, slot, signal, now, onProgress } = setting;
  const runs: AgentRun[] = [];
  const verdicts: Verdict[] = [];
  let judgement: Judgement | undefined;

  const work: Work = async (request, more) => {
    const run = await agent.run({
      prompt: judgement ? repairPrompt(request, judgement.checks) : request,
      workspace,
      record: `${stem}.trial/transcript/${runs.length + 1}`,
      env: slot.arm.env,
      timeoutMs: exercise.timeoutMs,
      signal,
      ...more,
    });
    runs.push(run);
    return run;
  };

  const ending = async (status: Verdict, more: Partial<Outcome>): Promise<Outcome> => {
    const [firstPass = status] = verdicts;
    const masked = new Set(runs.flatMap(({ maskedFiles = [] }) => maskedFiles));
    const counted = exercise.countsRounds || setting.repairs > 0;
    return {
      status,
      ...spentIn(runs),
      ...more,
      flags: [
        ...(more.flags ?? []),
        ...[...masked]
          .slice(0, MOST_MASKED)
          .map((file) => `A secret was masked in ${file} before the checks.`),
      ],
      repairs: counted
        ? {
            firstPass,
            rounds: runs.length - 1,
            ownAttempts: await ownAttemptsIn(`${stem}.trial`),
            final: status,
          }
        : undefined,
    };
  };
  /** Only failed work reaches a repair, so replacing an attempt for a fault there would raise every rate. */
  const cutOff = async (reason: string, remedy: string): Promise<Outcome> =>
    judgement
      ? ending("undetermined", { reason: `Its repair was cut off. ${reason}` })
      : { status: "void", ...spentIn(runs), reason, remedy };

  for (;;) {
    let run: AgentRun;
    try {
      run = await exercise.stage(work);
      if (run.fault) return await cutOff(run.fault.reason, run.fault.remedy);
      judgement = await exercise.judge();
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof PdeskError) || error.exitCode !== EXIT.environment) throw error;
      return cutOff(error.message, error.remedy);
    }
    const status = run.timedOut ? "fail" : judgement.status;
    verdicts.push(status);
    if (judgement.status !== "fail" || runs.length > setting.repairs) {
      const confirmedMs = status === "pass" ? now() - (runs[0] ?? run).startedAt : null;
      return ending(status, { ...judgement, status, confirmedMs, claim: run.claim, timedOut: run.timedOut });
    }
    onProgress(`repair ${runs.length} of ${setting.repairs}`);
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
