import { realpathSync } from "node:fs";
import { basename } from "node:path";
import { usageError } from "../../system/error.ts";
import { asText } from "../../system/json.ts";
import type { Experiment, Inputs } from "../formats/experiment.ts";
import { type HarborTask, TASK_ORGANIZATION } from "../formats/harbor.ts";
import { SURFACES } from "../formats/mode.ts";
import type { Source } from "../runs/locate.ts";
import { asTime } from "../transcripts/values.ts";
import { agentOf } from "./agent.ts";
import { type PlacedTrial, rowsOf, versionsOf } from "./rows.ts";
import { type HarborTrial, harborJobIn, harborTrialsIn, readHarborTrial } from "./trial.ts";

const MODE = `(?:${[...SURFACES, "full", "none"].join("|")})`;
const NAMED_FOR_A_MODE = new RegExp(`^${TASK_ORGANIZATION}/(.+)-(${MODE}(?:_${MODE})*)$`);

/** Where a task stands in one of pdesk's experiments. */
interface Origin {
  scenario: string;
  /** Only in a suite. */
  task?: string;
  arm: string;
  exported?: HarborTask;
}

/** A task that is not one of pdesk's has no origin. */
type TrialWithOrigin = PlacedTrial & { origin?: Origin };

/**
 * pdesk's own tasks make a run for each scenario and agent, whose arms are the export's.
 * Any other tasks make one run, whose arms are the agents.
 */
export function jobSources(job: string): Source[] {
  const trials = harborTrialsIn(job).map(readHarborTrial);
  refuseChangedTasks(trials);
  const origins = originsOf(trials);
  const placed = trials.map((trial) => {
    const [agent, origin] = [agentOf(trial), origins.get(trial.taskName)];
    if (!origin) return { trial, agent, origin, task: trial.taskName, arm: agent.label, run: "other tasks" };
    const arm = shownArm(origin.arm, agent);
    return {
      trial,
      agent,
      origin,
      task: origin.task ?? origin.scenario,
      arm,
      run: `${origin.scenario}, ${agent.label}`,
    };
  });
  const about = harborJobIn(job);
  const id =
    trials.find(({ config }) => config.job_id)?.config.job_id ?? asText(about.id) ?? realpathSync(job);
  const runs = Map.groupBy(placed, ({ run }) => run);

  return Array.from(runs, ([run, own]) => ({
    path: runs.size > 1 ? `${job}: ${run}` : job,
    identity: `harbor ${id} ${run}`,
    place: `${realpathSync(job)} ${run}`,
    folder: job,
    experiment: experimentOf({ path: job, id, attempts: Number(about.attempts) || 1 }, own),
    read: () => rowsOf(job, own),
  }));
}

/** The `experiment.json` that `pdesk run` would have written for these trials. */
function experimentOf(
  job: { path: string; id: string; attempts: number },
  trials: readonly TrialWithOrigin[],
): Experiment {
  const exported = soleExport(
    job.path,
    trials.flatMap(({ origin }) => origin?.exported ?? []),
  );
  const cells = Map.groupBy(trials, ({ task, arm }) => JSON.stringify([task, arm]));
  const { import_path: custom, type } = trials[0]?.trial.config.environment ?? {};
  const starts = trials.flatMap(({ trial }) => asTime(trial.result?.started_at) ?? []);
  return {
    format: 1,
    id: job.id,
    createdAt: starts.reduce((first, start) => Math.min(first, start), starts[0] ?? Number.NaN),
    inputs: inputsOf(job.path, trials, exported),
    k: cells.values().reduce((most, { length }) => Math.max(most, length), job.attempts),
    command: [],
    environment: { harbor: custom ?? type ?? "docker" },
    warnings: exported?.warnings ?? [],
  };
}

/** A sentence about an arm will be quoted alone, so the name itself says when no agent was at work. */
function shownArm(arm: string, { isStandIn, name }: PlacedTrial["agent"]): string {
  return isStandIn ? `${arm} (${name})` : arm;
}

/** A trial that never started has collected nothing, but each of the others names all the export's tasks. */
function originsOf(trials: readonly HarborTrial[]): Map<string, Origin> {
  const origins = new Map<string, Origin>();
  for (const { taskName, result } of trials) {
    const [, scenario, mode] = NAMED_FOR_A_MODE.exec(result?.task_name ?? "") ?? [];
    if (scenario && mode) origins.set(taskName, { scenario, arm: mode.replaceAll("_", "+") });
  }
  for (const { task: exported } of trials) {
    for (const [name, arm] of Object.entries(exported?.armOfTask ?? {}))
      if (exported)
        origins.set(name, { scenario: exported.inputs.name, task: exported.idOfTask?.[name], arm, exported });
  }
  for (const { taskName, task: exported } of trials)
    if (exported)
      origins.set(taskName, {
        scenario: exported.inputs.name,
        task: exported.task,
        arm: exported.arm,
        exported,
      });
  return origins;
}

function inputsOf(job: string, trials: readonly TrialWithOrigin[], exported: HarborTask | undefined): Inputs {
  const [first] = trials;
  const isOurs = trials.some(({ origin }) => origin);
  const present = [...new Set(trials.map(({ arm }) => arm))];
  const declared = (exported?.inputs.arms ?? []).map((arm) => ({
    ...arm,
    name: first ? shownArm(arm.name, first.agent) : arm.name,
  }));
  const control = trials.find(({ origin, arm }) => (origin?.arm ?? arm) === "html")?.arm;
  const undeclared = present
    .filter((name) => !declared.some((arm) => arm.name === name))
    .sort((a, b) => Number(b === control) - Number(a === control));
  const agents = [...new Map(trials.map(({ agent }) => [agent.label, agent])).values()];
  const [{ name, model, settings } = {}, another] = agents;
  return {
    kind: isOurs ? "scenario" : "corpus",
    name: isOurs && first ? first.task : basename(realpathSync(job)),
    tasks: [...new Set(trials.map(({ task }) => task))].map((id) => ({ id, title: id, prompt: "" })),
    digests: {},
    timeoutMs: null,
    ...exported?.inputs,
    arms: [
      ...declared.filter((arm) => present.includes(arm.name)),
      ...undeclared.map((arm) => ({ name: arm, mode: null, env: {} })),
    ],
    agent: another
      ? { name: agents.map(({ label }) => label).join(", ") }
      : { name, version: versionsOf(trials).join(", "), model, settings },
    env: {},
    repairs: 0,
    confinement: "none",
  };
}

function soleExport(job: string, [first, ...others]: readonly HarborTask[]): HarborTask | undefined {
  if (others.every(({ inputs }) => Bun.deepEquals(inputs, first?.inputs))) return first;
  const problem = `The tasks of ${first?.inputs.name} in ${job} come from exports that differ.`;
  throw usageError("unlike_runs", problem, "Export all the arms with one command, and run that folder.");
}

function refuseChangedTasks(trials: readonly HarborTrial[]): void {
  const seen = new Map<string, HarborTrial>();
  for (const trial of trials.filter(({ result }) => result?.task_checksum)) {
    const earlier = seen.getOrInsert(trial.taskName, trial);
    if (earlier.result?.task_checksum === trial.result?.task_checksum) continue;
    const problem = `${earlier.folder} and ${trial.folder} ran different versions of the task ${trial.taskName}.`;
    throw usageError("unlike_runs", problem, "Keep the trials of one version in a job.");
  }
}
