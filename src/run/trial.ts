import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Attempt, AttemptCheck, AttemptStatus } from "../record/formats/attempt.ts";
import { type Fault, faultFrom, statusOf } from "../record/formats/fault.ts";
import type { Charge } from "../record/formats/money.ts";
import { transcriptsIn } from "../record/transcripts/files.ts";
import { readTranscript } from "../record/transcripts/read.ts";
import { stepMaker } from "../score/iterations/step.ts";
import { attemptReason } from "../show/fault.ts";
import { EXIT, PdeskError } from "../system/error.ts";
import { progress } from "../system/log.ts";
import { scratchFolder } from "../system/process/scratch-folder.ts";
import type { AgentRun, Assignment } from "./agents/agent.ts";
import { debrief } from "./debrief.ts";
import { type DiskWatch, watchDisk } from "./disk-watch.ts";
import type { Slot } from "./plan.ts";
import type { AttemptResult, ResultsFolder } from "./results-folder.ts";
import { type SealedWork, sealWorkspace } from "./seal-workspace.ts";
import { type Grade, ownFaults, type Setup, type Task, type Trial } from "./task.ts";

export interface TrialRequest extends Omit<Trial, "arm" | "folder" | "log" | "workspace"> {
  slot: Slot;
  /** How often an agent that fails may mend its work. */
  repairs: number;
  /** Whether to ask the agent about the docs afterwards, where it was served any. */
  debriefs: boolean;
  results: Pick<ResultsFolder, "stemFor" | "record">;
}

/** An attempt's row as it was stored, with the fault that decided its status, if one did, and what its debrief took. */
export type Recorded = Attempt & { fault?: Fault; debrief?: Charge };

type RoundPlace = Trial & Pick<Assignment, "keptIn">;

/** How one round ended. `run` is absent where the agent never started, and `grade` where its work was not graded. */
interface RoundResult {
  status: AttemptStatus;
  /** The one that decided the status, if one did. */
  fault?: Fault;
  run?: AgentRun;
  sealed?: SealedWork;
  grade?: Grade;
}

/**
 * Makes one attempt: opens the task, runs rounds until one does not fail or no repair is left, writes the row, and
 * debriefs the agent.
 */
export async function runTrial(task: Task, request: TrialRequest): Promise<Recorded> {
  const { slot, repairs, debriefs, results, ...given } = request;
  const { confinement, signal, now } = given;
  const [stem, startedAt] = [results.stemFor(slot), now()];
  await using scratch = scratchFolder();
  const workspace = join(scratch.path, "workspace");
  mkdirSync(workspace);
  const trial: Trial = { ...given, arm: slot.arm, folder: `${stem}.trial`, log: `${stem}.log`, workspace };

  // The last round's HOME is kept whether or not there is a debrief, so that the switch cannot move a time.
  await using homes = new AsyncDisposableStack();
  await using held = new AsyncDisposableStack();
  const setup = await task.open(trial, held);
  const disk = held.use(watchDisk());

  let keptIn = homes.use(new AsyncDisposableStack());
  let last = await runRound(task, setup, { ...trial, keptIn }, disk, []);
  const rounds = [last];
  while (last.status === "fail" && last.grade?.status === "fail" && rounds.length <= repairs) {
    progress(`repair ${rounds.length} of ${repairs}`);
    await keptIn.disposeAsync();
    keptIn = homes.use(new AsyncDisposableStack());
    last = await runRound(task, setup, { ...trial, keptIn }, disk, rounds);
    rounds.push(last);
  }

  const result = await resultOf(rounds, last, trial, task.countsRounds || repairs > 0);
  const added = setup.end?.() ?? {};
  // The row makes the attempt count, so the account is torn down and masked before it is written.
  await held.disposeAsync();
  signal.throwIfAborted();
  const row = results.record(slot, stem, {
    ...result,
    ...added,
    flags: added.flags ? [...added.flags, ...(result.flags ?? [])] : result.flags,
    ...(given.agent.prices && { userPrices: given.agent.prices }),
    confinement: confinement.kind,
    startedAt,
    elapsedMs: now() - startedAt,
  });
  // With the row written and the API gone, neither the debrief nor a kill during it can change the attempt.
  const asked = debriefs && last.status !== "void" && task.servesDocs?.(slot.arm) ? last.run : undefined;
  return { ...row, fault: last.fault, debrief: asked && (await debrief(asked, task, trial)) };
}

/** The agent works, its work is sealed and graded, and `statusOf` decides. Every round after the first is a repair. */
async function runRound(
  task: Task,
  setup: Setup,
  trial: RoundPlace,
  disk: DiskWatch,
  earlier: readonly RoundResult[],
): Promise<RoundResult> {
  const isRepair = earlier.length > 0;
  const { run, faults = [] } = disk.faults().length > 0 ? {} : await agentWorks(task, setup, trial, earlier);
  const isCutOff = faults.some(({ cause }) => cause === "outside");

  let sealed: SealedWork | undefined;
  let grade: Grade | undefined;
  try {
    // A first round that is cut off will be made again. A repair that is cut off counts, so its work is kept.
    if (run && (isRepair || !isCutOff)) sealed = await sealWorkspace(trial, setup.starter);
    if (sealed && !isCutOff) grade = await setup.grade(sealed);
  } catch (error) {
    trial.signal.throwIfAborted();
    grade = { status: "undetermined", checks: [], flags: [], fault: faultFrom(error, "unknown") };
  }

  const { status, fault } = statusOf({
    faults: [...faults, ...disk.faults()],
    isRepair,
    timedOut: run?.timedOut,
    checked: grade?.fault ?? grade?.status,
  });
  return { status, fault, run, sealed, grade };
}

/** There is no `run` where the round could not be started. */
async function agentWorks(
  { timeoutMs }: Task,
  setup: Setup,
  trial: RoundPlace,
  earlier: readonly RoundResult[],
): Promise<{ run?: AgentRun; faults?: Fault[] }> {
  const { agent, arm, folder, workspace, keptIn, signal } = trial;
  const failed = earlier.at(-1)?.grade;
  let run: AgentRun | undefined;
  let faults: Fault[];
  let hasBegun = failed !== undefined;
  try {
    await using running = new AsyncDisposableStack();
    const round = await setup.startRound(running);
    const { prompt, env, ...rest } = round.assignment;
    hasBegun = true;
    run = await agent.run({
      ...{ ...rest, workspace, keptIn, timeoutMs, signal },
      prompt: failed ? repairPrompt(prompt, failed.checks) : prompt,
      env: { ...arm.env, ...env },
      record: join(folder, "transcript", String(earlier.length + 1)),
    });
    faults = await round.finish(run);
  } catch (error) {
    signal.throwIfAborted();
    // An error that ended the whole run would have the attempt made again on resuming, which only a void may be.
    if (!hasBegun && !(error instanceof PdeskError && error.exitCode === EXIT.environment)) throw error;
    faults = [...ownFaults(run), faultFrom(error, hasBegun ? "unknown" : "outside")];
  }
  return { run, faults: await Promise.all(faults.map((fault) => explained(fault, trial))) };
}

/** A repair is a new session, so it needs the request again. Of the grade it hears only what was seen to fail. */
function repairPrompt(request: string, checks: readonly AttemptCheck[]): string {
  const failed = checks.filter(({ status }) => status === "fail");
  return [
    "This folder holds your earlier work on the request below. It was tried, and this went wrong:",
    failed.map(({ name, observed }) => `- ${name}: ${observed.trim().replaceAll("\n", "\n  ")}`).join("\n"),
    "Mend it. The request was:",
    request,
  ].join("\n\n");
}

/** An error that says nothing of its cause lies with the model's API if that also refuses a greeting with no work in it. */
async function explained(fault: Fault, { agent, arm, signal }: Trial): Promise<Fault> {
  if (fault.code !== "unexplained") return fault;
  try {
    await agent.checkLogin(arm.env, signal);
    return fault;
  } catch (error) {
    signal.throwIfAborted();
    return error instanceof PdeskError ? { code: "greeting_failed", cause: "outside", error } : fault;
  }
}

/** What the rounds put in the row. A void says only why, and what it cost. */
async function resultOf(
  rounds: readonly RoundResult[],
  { status, fault, run, sealed, grade }: RoundResult,
  { folder, now }: Trial,
  countsRounds: boolean,
): Promise<AttemptResult> {
  const runs = rounds.flatMap((round) => round.run ?? []);
  const isRepair = rounds.length > 1;
  if (status === "void") return { status, ...spentIn(runs), reason: attemptReason({ fault }) };
  return {
    status,
    checks: grade?.checks,
    flags: [...new Set([...(grade?.flags ?? []), ...(sealed?.flags ?? [])])],
    ...spentIn(runs),
    reason: attemptReason({ fault, isRepair, undecided: grade?.undecided }),
    confirmedMs: status === "pass" && runs[0] ? now() - runs[0].startedAt : null,
    claim: run?.claim,
    timedOut: run?.timedOut,
    repairs: countsRounds
      ? {
          // Only failed work is repaired.
          firstPass: isRepair ? "fail" : status,
          rounds: runs.length - 1,
          ownAttempts: await buildsAndTestsIn(folder),
          final: status,
        }
      : undefined,
  };
}

/** A sum is known only where every round's part is. */
function spentIn(runs: readonly AgentRun[]): Omit<AttemptResult, "status"> {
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

/** How many of the agent's calls built or tested its work. Null where no transcript shows them. */
async function buildsAndTestsIn(trialFolder: string): Promise<number | null> {
  const files = transcriptsIn(trialFolder);
  if (files.length === 0) return null;
  const stepOf = stepMaker({ facts: [], names: [], errors: [] });
  const { calls, callsKnown } = await readTranscript(
    files,
    (call) => stepOf(call).execution?.buildsOrTests === true,
  );
  return callsKnown || calls.length > 0 ? calls.filter(({ kept }) => kept).length : null;
}
