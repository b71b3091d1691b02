import { realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { DebriefState } from "../record/formats/debrief.ts";
import type { Experiment } from "../record/formats/experiment.ts";
import { type ProviderSummary, providerText } from "../record/formats/provider.ts";
import { configFolder } from "../record/seals/keys.ts";
import { maskState } from "../record/trial-secrets.ts";
import { attemptLine, slotName } from "../show/progress.ts";
import { runWarningText } from "../show/run-warning.ts";
import { environmentError, PdeskError } from "../system/error.ts";
import { loggedAs, progress, tell, warn } from "../system/log.ts";
import type { Confinement } from "../system/process/confinement.ts";
import { requireConfinement } from "../system/process/find-confinement.ts";
import { count } from "../system/text/plural.ts";
import type { Agent } from "./agents/agent.ts";
import { prepareAgent } from "./agents/prepare.ts";
import { debriefState, debriefTokens } from "./debrief.ts";
import { chooseJobs } from "./jobs.ts";
import { manifestOf } from "./manifest.ts";
import { type Plan, type RunRequest, type Share, shareOf } from "./plan.ts";
import { repositoryOf } from "./repository.ts";
import { attemptsSoFar, openResults } from "./results-folder.ts";
import { runSlots, type Stop } from "./scheduler.ts";
import { sealingKey } from "./seal-workspace.ts";
import { addAttempt, emptyTally, keyOf, projection, type Tally } from "./tally.ts";
import type { PlannedArm, Task } from "./task.ts";
import { runTrial } from "./trial.ts";

const HEARTBEAT_MS = 60_000;

/** An experiment whose inputs have been checked. No model has been called, and nothing has been written. */
export interface Prepared {
  plan: Plan;
  agent: Agent;
  confinement: Confinement;
  experiment: Experiment;
  jobs: number;
  debrief: DebriefState;
  /** Those of all the arms, each once. */
  providers: ProviderSummary[];
  share: Share;
  /** Of the attempts that the folder already holds. */
  earlier: Tally;
}

export async function prepare(plan: Plan, request: RunRequest): Promise<Prepared> {
  const { out } = request;
  // The history of a repository holds the docs' source, and it may lie in a folder that is shown, such as /opt.
  const histories = plan.sources
    .flatMap((path) => repositoryOf(path) ?? [])
    .map((root) => join(root, ".git"));
  const hidden = [...(out === undefined ? [] : [out]), configFolder(), ...plan.sources, ...histories];
  const allow = [...new Set([...(request.allow ?? []), ...(plan.allow ?? [])])];
  const confinement = await requireConfinement(hidden, { ...request, allow });
  const { jobs, warning } = chooseJobs(plan, confinement, request.jobs);
  if (warning) warn(runWarningText(warning));
  const agent = await prepareAgent({
    agent: request.agent,
    model: request.model,
    resumeCommand: request.debrief || undefined,
    env: request.env,
    confinement,
  });
  const providers = new Map(
    plan.arms.flatMap(({ env }) => agent.providers(env)).map((each) => [providerText(each), each]),
  );
  const ofAgent = (await plan.vetAgent?.(agent, confinement)) ?? [];
  const share = shareOf(plan, request.shard);
  const warnings = [...plan.warnings, ...ofAgent, ...share.warnings];
  const experiment = manifestOf({ ...plan, warnings }, agent, confinement, request);
  const earlier = emptyTally();
  if (out !== undefined)
    for (const attempt of attemptsSoFar(out, experiment))
      addAttempt(earlier, attempt, debriefTokens(out, attempt));
  const debrief = debriefState(plan, agent, request);
  return {
    plan,
    agent,
    confinement,
    experiment,
    earlier,
    share,
    jobs,
    debrief,
    providers: [...providers.values()],
  };
}

/** Makes the attempts that `out` lacks. */
export async function runExperiment(
  prepared: Prepared,
  out: string,
  request: RunRequest,
): Promise<Stop | undefined> {
  const { plan, agent, confinement, share, jobs } = prepared;
  const { total } = share;
  const { signal, now, repairs, budget } = request;
  const debriefs = prepared.debrief === "on";
  if (prepared.earlier.filled.size < total) await checkMachine(prepared, request);
  await using held = new AsyncDisposableStack();
  const unfilled = share.slots().filter((slot) => !prepared.earlier.filled.has(keyOf(slot)));
  const left = new Set(unfilled.map(({ task }) => task));
  for (const task of plan.tasks) if (left.has(task.id)) await task.prepare?.({ confinement, signal }, held);
  const tally = emptyTally();
  using results = openResults(out, prepared.experiment, (attempt) =>
    addAttempt(tally, attempt, debriefTokens(out, attempt)),
  );
  if (total === 0) progress("There are more shards than attempts, and this one has none to make.");
  if (tally.filled.size > 0)
    progress(`Resuming: ${tally.filled.size} of ${count(total, "attempt")} are done.`);
  if (results.setAside.length > 0)
    progress(
      `Moved ${count(results.setAside.length, "unfinished trial")} to ${join(out, "set-aside")}, to be begun again.`,
    );
  for (const trial of results.setAside) await maskState(trial);

  const tasks = new Map(plan.tasks.map((task) => [task.id, task]));
  return await runSlots({
    ...{ tally, jobs, budget, signal },
    slots: share.slots().filter((slot) => !tally.filled.has(keyOf(slot))),
    async attempt(slot) {
      const task = tasks.get(slot.task) as Task;
      await requireLogin(agent, slot.arm, task.timeoutMs, request);
      const name = slotName({ ...slot, arm: slot.arm.name }, plan);
      const startedAt = now();
      const heartbeat = setInterval(
        () => loggedAs(name, () => progress(`${Math.round((now() - startedAt) / 60_000)} min so far`)),
        HEARTBEAT_MS,
      );
      using _beating = { [Symbol.dispose]: () => clearInterval(heartbeat) };
      const row = await loggedAs(name, () =>
        runTrial(task, { slot, repairs, debriefs, results, agent, confinement, signal, now }),
      );
      addAttempt(tally, row, row.debriefTokens);
      const done = tally.filled.size;
      progress(attemptLine(name, row, { done, total, left: projection(tally, total - done, jobs) }));
      return row;
    },
  });
}

/** All that would void every attempt is found before the first. */
async function checkMachine({ plan, agent, providers }: Prepared, request: RunRequest): Promise<void> {
  const repository = repositoryOf(realpathSync(tmpdir()));
  if (repository) {
    const problem = `The temporary folder lies in the repository ${repository}, whose history an agent could search.`;
    throw environmentError("tmp_in_repository", problem, "Set TMPDIR to a folder outside any repository.");
  }
  for (const task of plan.tasks) task.requireTools();
  await sealingKey();
  for (const provider of providers) tell(`Provider: ${providerText(provider)}.`);
  const longestMs = plan.tasks.reduce((most, { timeoutMs }) => Math.max(most, timeoutMs), 0);
  for (const arm of plan.arms) await requireLogin(agent, arm, longestMs, request);
  const environments = new Map(plan.arms.map(({ env }) => [JSON.stringify(env), env]));
  for (const env of environments.values()) await agent.checkLogin(env, request.signal, plan.needsMcp);
}

/** An attempt that its login would not outlast is never begun, so the run stops with nothing to score or replace. */
async function requireLogin(
  agent: Agent,
  arm: PlannedArm,
  timeoutMs: number,
  { repairs, signal }: RunRequest,
): Promise<void> {
  try {
    await agent.requireLogin(arm.env, { rounds: 1 + repairs, timeoutMs }, signal);
  } catch (error) {
    if (!(error instanceof PdeskError)) throw error;
    throw environmentError(error.code, error.message, `${error.remedy} The same command then goes on.`);
  }
}
