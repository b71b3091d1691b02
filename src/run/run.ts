import { realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { DebriefState } from "../record/formats/debrief.ts";
import type { Experiment } from "../record/formats/experiment.ts";
import { type ProviderSummary, providerNotice, providerText } from "../record/formats/provider.ts";
import { configFolder } from "../record/seals/keys.ts";
import { SET_ASIDE } from "../record/trial-paths.ts";
import { maskState } from "../record/trial-secrets.ts";
import { attemptLine, slotName } from "../show/progress.ts";
import { runWarningText } from "../show/run-warning.ts";
import { environmentError, PdeskError, usageError } from "../system/error.ts";
import { loggedAs, progress, tell, warn } from "../system/log.ts";
import type { Confinement } from "../system/process/confinement.ts";
import { requireConfinement } from "../system/process/find-confinement.ts";
import { count } from "../system/text/plural.ts";
import type { Agent } from "./agents/agent.ts";
import { debriefState } from "./debrief.ts";
import { tallyOfEarlier } from "./earlier.ts";
import { type Grid, planGrid } from "./grid.ts";
import { chooseJobs } from "./jobs.ts";
import { manifestOf } from "./manifest.ts";
import { type Plan, type RunRequest, type Share, type Slot, shareOf } from "./plan.ts";
import { repositoryOf } from "./repository.ts";
import { attemptsSoFar, openResults, type ResultsFolder } from "./results-folder.ts";
import { runSlots, type Stop } from "./scheduler.ts";
import { sealingKey } from "./seal-workspace.ts";
import { addAttempt, emptyTally, keyOf, labelIn, projection, slotsLeft, type Tally } from "./tally.ts";
import type { PlannedArm, Task } from "./task.ts";
import { type Recorded, runTrial } from "./trial.ts";

const HEARTBEAT_MS = 60_000;

/** An experiment whose inputs have been checked. No model has been called, and nothing has been written. */
export interface Prepared {
  plan: Plan;
  grid: Grid;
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

export async function prepare(asked: Plan, request: RunRequest): Promise<Prepared> {
  const { out } = request;
  // The history of a repository holds the docs' source, and it may lie in a folder that is shown, such as /opt.
  const histories = asked.sources
    .flatMap((path) => repositoryOf(path) ?? [])
    .map((root) => join(root, ".git"));
  const hidden = [...(out === undefined ? [] : [out]), configFolder(), ...asked.sources, ...histories];
  const allow = [...new Set([...(request.allow ?? []), ...(asked.allow ?? [])])];
  const confinement = await requireConfinement(hidden, { ...request, allow });
  const grid = await planGrid(asked.arms, request, confinement);
  const plan = { ...asked, arms: grid.arms };
  const { jobs, warning } = chooseJobs(plan, confinement, request.jobs);
  if (warning) warn(runWarningText(warning));
  if (request.budget?.unit === "costUsd") requirePrices(grid);
  const providers = new Map(
    plan.arms
      .flatMap((arm) => grid.runnerOf(arm).agent.providers(arm.env))
      .map((each) => [providerText(each), each]),
  );
  const agents = grid.runners.map(({ agent }) => agent);
  const share = shareOf(plan, request.shard);
  const warnings = [...plan.warnings];
  for (const agent of agents) warnings.push(...((await plan.vetAgent?.(agent, confinement)) ?? []));
  warnings.push(...share.warnings);
  const experiment = manifestOf({ ...plan, warnings }, grid.runnerOf({}), confinement, request);
  const earlier =
    out === undefined ? emptyTally() : await tallyOfEarlier(out, attemptsSoFar(out, experiment), grid);
  const debrief = debriefState(plan, agents, request);
  return {
    plan,
    grid,
    confinement,
    experiment,
    earlier,
    share,
    jobs,
    debrief,
    providers: [...providers.values()],
  };
}

function requirePrices({ runners }: Grid): void {
  const unpriced = runners.find(({ isPriced }) => !isPriced);
  if (!unpriced) return;
  const { label, agent } = unpriced;
  const flag = `--price ${runners.length > 1 ? `${label}:` : ""}`;
  const isCommand = agent.about.command !== undefined;
  throw usageError(
    "no_price",
    `The transcript of ${label} ${isCommand ? "is not known to state its" : "states no"} cost, so a --budget in money cannot be kept.`,
    `Give its dollars for a million tokens, as in ${flag}input=3,output=15,cache-read=0.3, or give a budget in tokens.${isCommand ? ` If it does state its cost, pass ${flag}transcript.` : ""}`,
  );
}

/** Makes the attempts that `out` lacks. */
export async function runExperiment(
  prepared: Prepared,
  out: string,
  request: RunRequest,
): Promise<Stop | undefined> {
  const { plan, grid, confinement, share, jobs } = prepared;
  const { total } = share;
  const { signal, budget } = request;
  if (prepared.earlier.filled.size < total) await checkMachine(prepared, request);
  await using held = new AsyncDisposableStack();
  const unfilled = share.slots().filter((slot) => !prepared.earlier.filled.has(keyOf(slot)));
  const left = new Set(unfilled.map(({ task }) => task));
  for (const task of plan.tasks) if (left.has(task.id)) await task.prepare?.({ confinement, signal }, held);
  using results = openResults(out, prepared.experiment);
  const tally = await tallyOfEarlier(out, results.earlier, grid);
  const toMake = slotsLeft(share.slots(), tally);
  if (total === 0) progress("There are more shards than attempts, and this one has none to make.");
  if (tally.filled.size > 0)
    progress(`Resuming: ${tally.filled.size} of ${count(total, "attempt")} are done.`);
  if (results.setAside.length > 0)
    progress(
      `Moved ${count(results.setAside.length, "unfinished trial")} to ${join(out, SET_ASIDE)}, to be begun again.`,
    );
  for (const trial of results.setAside) await maskState(trial);

  const tasks = new Map(plan.tasks.map((task) => [task.id, task]));
  return await runSlots({
    ...{ tally, jobs, budget, signal },
    slots: share.slots().filter((slot) => !tally.filled.has(keyOf(slot))),
    async attempt(slot) {
      const [name, label] = [slotName({ ...slot, arm: slot.arm.name }, plan), labelIn(slot.arm)];
      const row = await makeAttempt(prepared, request, {
        task: tasks.get(slot.task) as Task,
        slot,
        name,
        results,
      });
      addAttempt(tally, row, label, row.debrief);
      if (row.status !== "void") toMake.set(label, (toMake.get(label) ?? 1) - 1);
      const done = tally.filled.size;
      progress(attemptLine(name, row, { done, total, left: projection(tally, toMake, jobs) }));
      return row;
    },
  });
}

/** One attempt, under whose `name` its progress is logged. */
export async function makeAttempt(
  { grid, confinement }: Prepared,
  request: RunRequest,
  { task, slot, name, results }: { task: Task; slot: Slot; name: string; results: ResultsFolder },
): Promise<Recorded> {
  const { signal, now, repairs } = request;
  const { agent } = grid.runnerOf(slot.arm);
  const debriefs = request.debrief !== false && agent.canResume;
  await requireLogin(agent, slot.arm, task.timeoutMs, request);
  const startedAt = now();
  const heartbeat = setInterval(
    () => loggedAs(name, () => progress(`${Math.round((now() - startedAt) / 60_000)} min so far`)),
    HEARTBEAT_MS,
  );
  using _beating = { [Symbol.dispose]: () => clearInterval(heartbeat) };
  return await loggedAs(name, () =>
    runTrial(task, { slot, repairs, debriefs, results, agent, confinement, signal, now }),
  );
}

/** `fix` checks the machine for its writer, and again for its attempts. */
const announced = new WeakSet<Prepared["providers"]>();

/** All that would void every attempt is found before the first. */
export async function checkMachine({ plan, grid, providers }: Prepared, request: RunRequest): Promise<void> {
  const repository = repositoryOf(realpathSync(tmpdir()));
  if (repository) {
    const problem = `The temporary folder lies in the repository ${repository}, whose history an agent could search.`;
    throw environmentError("tmp_in_repository", problem, "Set TMPDIR to a folder outside any repository.");
  }
  for (const task of plan.tasks) task.requireTools();
  await sealingKey();
  if (!announced.has(providers)) for (const provider of providers) tell(providerNotice(provider));
  announced.add(providers);
  const longestMs = plan.tasks.reduce((most, { timeoutMs }) => Math.max(most, timeoutMs), 0);
  for (const arm of plan.arms) await requireLogin(grid.runnerOf(arm).agent, arm, longestMs, request);
  const distinct = new Map(plan.arms.map((arm) => [JSON.stringify([labelIn(arm), arm.env]), arm]));
  for (const arm of distinct.values())
    await grid.runnerOf(arm).agent.checkLogin(arm.env, request.signal, plan.needsMcp);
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
