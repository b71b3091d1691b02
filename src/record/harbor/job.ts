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
import { type Placed, rowsOf, versionsOf } from "./rows.ts";
import { type HarborTrial, harborJobIn, harborTrialsIn, readHarborTrial } from "./trial.ts";

const MODE = `(?:${[...SURFACES, "full", "none"].join("|")})`;
const NAMED_FOR_A_MODE = new RegExp(`^${TASK_ORGANIZATION}/(.+)-(${MODE}(?:_${MODE})*)$`);

/** Where a task stands in one of pdesk's experiments. */
interface Origin {
  scenario: string;
  arm: string;
  exported?: HarborTask;
}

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
    return { trial, agent, origin, task: origin.scenario, arm, run: `${origin.scenario}, ${agent.label}` };
  });
  const about = harborJobIn(job);
  const jobId =
    trials.find(({ config }) => config.job_id)?.config.job_id ?? asText(about.id) ?? realpathSync(job);
  const runs = Map.groupBy(placed, ({ run }) => run);

  return Array.from(runs, ([run, own]): Source => {
    const exported = soleExport(
      job,
      own.flatMap(({ origin }) => origin?.exported ?? []),
    );
    const cells = Map.groupBy(own, ({ task, arm }) => JSON.stringify([task, arm]));
    const { import_path: custom, type } = own[0]?.trial.config.environment ?? {};
    const starts = own.flatMap(({ trial }) => asTime(trial.result?.started_at) ?? []);
    const experiment: Experiment = {
      format: 1,
      id: jobId,
      createdAt: starts.reduce((first, start) => Math.min(first, start), starts[0] ?? Number.NaN),
      inputs: inputsOf(
        job,
        own,
        own.some(({ origin }) => origin),
        exported,
      ),
      k: cells.values().reduce((most, { length }) => Math.max(most, length), Number(about.attempts) || 1),
      command: [],
      environment: { harbor: custom ?? type ?? "docker" },
      warnings: exported?.warnings ?? [],
    };
    return {
      path: runs.size > 1 ? `${job}: ${run}` : job,
      identity: `harbor ${jobId} ${run}`,
      place: `${realpathSync(job)} ${run}`,
      folder: job,
      experiment,
      read: () => rowsOf(job, own),
    };
  });
}

/** A sentence about an arm will be quoted alone, so the name itself says when no agent was at work. */
function shownArm(arm: string, { isStandIn, name }: Placed["agent"]): string {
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
      if (exported) origins.set(name, { scenario: exported.inputs.name, arm, exported });
  }
  for (const { taskName, task: exported } of trials)
    if (exported) origins.set(taskName, { scenario: exported.inputs.name, arm: exported.arm, exported });
  return origins;
}

function inputsOf(
  job: string,
  trials: readonly Placed[],
  isOurs: boolean,
  exported: HarborTask | undefined,
): Inputs {
  const [first] = trials;
  const present = [...new Set(trials.map(({ arm }) => arm))];
  const declared = (exported?.inputs.arms ?? []).map((arm) => ({
    ...arm,
    name: first ? shownArm(arm.name, first.agent) : arm.name,
  }));
  const isControl = (arm: string): number => Number(/^html( \(|$)/.test(arm));
  const undeclared = present
    .filter((name) => !declared.some((arm) => arm.name === name))
    .sort((a, b) => isControl(b) - isControl(a));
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
