// Which agent runs which arm. With several agents, each arm becomes one arm for each, so that slots, shards, resuming
// and every table need to know nothing of agents.

import { MOST_ARMS } from "../record/formats/experiment.ts";
import { usageError } from "../system/error.ts";
import { tell } from "../system/log.ts";
import type { Confinement } from "../system/process/confinement.ts";
import { nameList } from "../system/text/name-list.ts";
import type { Agent } from "./agents/agent.ts";
import { agentsNamedIn } from "./agents/command/access.ts";
import type { KnownAgent } from "./agents/definition.ts";
import { commandIn, KNOWN_AGENTS } from "./agents/index.ts";
import { agentLabels } from "./agents/labels.ts";
import { prepareAgent } from "./agents/prepare.ts";
import { recordedVariables } from "./manifest.ts";
import type { AgentSettings, RunRequest } from "./plan.ts";
import type { PlannedArm } from "./task.ts";

/** One agent with one model, before its program has been looked for. */
interface Wanted extends AgentSettings {
  label: string;
  /** As `--agent` takes it. */
  text: string;
  /** For one that an arm declares: the label of the `--agent` that it varies, whose settings it shares. */
  varies?: string;
}

/** An agent of this run. */
export interface Runner {
  label: string;
  agent: Agent;
  /** Its share of `--env`. */
  env: AgentSettings["env"];
  /** Whether an attempt's cost in money is expected to be known. */
  isPriced: boolean;
}

export interface Grid {
  /** Each agent's arms in turn, its control first. */
  arms: PlannedArm[];
  /** Only those that run some arm. */
  runners: Runner[];
  runnerOf(arm: Pick<PlannedArm, "agent">): Runner;
}

interface Cell {
  arm: PlannedArm;
  wanted: Wanted;
}

/** Finds each agent's program. No model is called. */
export async function planGrid(
  planned: readonly PlannedArm[],
  request: RunRequest,
  confinement: Confinement,
): Promise<Grid> {
  const labels = agentLabels(request.agents);
  const given = request.agents.map((text, index) => withSettings(labels[index] ?? text, text, request));
  const cells = cellsOf(planned, given, request);
  const all = [...new Set(cells.map(({ wanted }) => wanted))];
  refuseUnclear(all, given, request);
  refuseUnconfinedCommand(all, request, confinement);

  const prepared = new Map<Wanted, Runner>();
  for (const wanted of all) {
    const { label, text, model, prices, debrief } = wanted;
    const env = { ...ownVariables(request.env, wanted, all), ...wanted.env };
    const withheld = Object.keys(request.env).filter((name) => !(name in env));
    if (withheld.length > 0)
      tell(
        `${label} is not given another agent's ${nameList(withheld)}. To give it one, use --env ${label}:NAME.`,
      );
    const agent = await prepareAgent({
      ...{ agent: text, model, env, confinement },
      prices: prices === "transcript" ? undefined : prices,
      resumeCommand: debrief || undefined,
    });
    prepared.set(wanted, { label, agent, env, isPriced: isPriced(wanted) });
  }
  const runners = [...prepared.values()];
  const arms = cells.map(({ arm, wanted }): PlannedArm => {
    const runner = prepared.get(wanted);
    if (!runner || runners.length === 1) return arm;
    return {
      ...arm,
      env: arm.declared?.agent ? arm.env : ownVariables(arm.env, wanted, all),
      agent: { label: runner.label, about: runner.agent.about, env: recordedVariables(runner.env) },
    };
  });
  const runnerOf: Grid["runnerOf"] = ({ agent }) =>
    (runners.find(({ label }) => label === agent?.label) ?? runners[0]) as Runner;
  return { arms, runners, runnerOf };
}

/** `env` holds only the variables that were given for this agent by name. */
function withSettings(label: string, text: string, request: RunRequest): Wanted {
  const own = request.byAgent?.get(label);
  const takesDebrief = request.agents.length === 1 || commandIn(text)?.agent.id === "cmd";
  return {
    ...{ label, text, env: own?.env ?? {} },
    model: own?.model ?? request.model,
    prices: own?.prices ?? request.prices,
    debrief: own?.debrief ?? (takesDebrief ? request.debrief : undefined),
  };
}

function cellsOf(planned: readonly PlannedArm[], given: readonly Wanted[], request: RunRequest): Cell[] {
  const declared: Wanted[] = [];
  const agentFor = (arm: PlannedArm): Wanted => {
    const wanted = declaredBy(arm, given, request);
    const same = [...given, ...declared].find(
      ({ label, text, model, varies }) =>
        text === wanted.text && model === wanted.model && (varies ?? label) === (wanted.varies ?? label),
    );
    if (!same) declared.push(wanted);
    return same ?? wanted;
  };
  if (given.length === 1) return planned.map((arm) => ({ arm, wanted: agentFor(arm) }));

  const [control] = planned;
  const fixed = planned.find((arm) => arm.declared && (arm === control || !arm.declared.agent));
  if (fixed)
    throw fixed === control
      ? usageError(
          "usage",
          `The first arm, ${fixed.name}, sets its own agent or model, so it cannot be the control of each --agent.`,
          "Put another arm first, or give one --agent.",
        )
      : usageError(
          "usage",
          `The arm ${fixed.name} sets a model, and does not say for which of the agents.`,
          "Give it an `agent` too.",
        );
  const cells = given.flatMap((wanted, index) =>
    planned.flatMap((arm): Cell[] => {
      const against = `${control?.name}@${wanted.label}`;
      if (!arm.declared)
        return [
          {
            wanted,
            arm: { ...arm, name: `${arm.name}@${wanted.label}`, gridRow: arm.name, control: against },
          },
        ];
      // It runs once, against the control of the agent that it varies, or else of the first.
      const own = agentFor(arm);
      const column = given.findIndex(({ label }) => label === (own.varies ?? own.label));
      return Math.max(0, column) === index ? [{ wanted: own, arm: { ...arm, control: against } }] : [];
    }),
  );
  if (cells.length <= MOST_ARMS) return cells;
  const problem = `These arms and agents make ${cells.length} pairs, and a report takes ${MOST_ARMS}.`;
  throw usageError("too_many_arms", problem, "Name fewer with --arms, or make a run for each agent.");
}

/** An arm that names another agent than the run's gets nothing of that one's model, keys or debrief. */
function declaredBy(
  { name, declared = {} }: PlannedArm,
  given: readonly Wanted[],
  request: RunRequest,
): Wanted {
  const { agent, model } = declared;
  const base = given.find(({ label, text }) => agent === undefined || agent === label || agent === text);
  const own = request.byAgent?.get(name);
  return {
    label: name,
    text: base?.text ?? agent ?? "",
    varies: base?.label,
    model: model ?? base?.model,
    env: { ...base?.env, ...own?.env },
    prices: own?.prices ?? request.prices,
    debrief: base?.debrief,
  };
}

function refuseUnclear(all: readonly Wanted[], given: readonly Wanted[], request: RunRequest): void {
  const labels = all.map(({ label }) => label);
  const refuse = (problem: string, remedy: string): never => {
    throw usageError("usage", problem, remedy);
  };
  const shared = labels.find((label, index) => labels.indexOf(label) !== index);
  if (shared) refuse(`${shared} is the name of an agent and of an arm with another one.`, "Rename the arm.");
  const twice = given.find((one, index) =>
    given.slice(0, index).some((other) => Bun.deepEquals({ ...one, label: "" }, { ...other, label: "" })),
  );
  if (twice)
    refuse(
      `--agent names the same agent twice, the second time as ${twice.label}.`,
      `Name it once, or give it another model with --model ${twice.label}:MODEL.`,
    );
  const known = new Set([...labels, ...all.flatMap(({ varies }) => varies ?? [])]);
  const stray = [...(request.byAgent?.keys() ?? [])].find((label) => !known.has(label));
  if (stray) refuse(`A flag is for ${stray}, which is no agent of this run.`, `Use ${nameList(labels)}.`);
  if (typeof request.prices === "object" && all.length > 1)
    refuse(
      "This run has several agents or models, and --price does not say whose prices it gives.",
      `Begin it with one of ${nameList(labels)}, as in --price ${labels.at(-1)}:input=3,output=15,cache-read=0.3.`,
    );
}

/** The user typed the commands of `--agent`, but may never have read a scenario's. */
function refuseUnconfinedCommand(
  all: readonly Wanted[],
  { agents }: RunRequest,
  { kind }: Confinement,
): void {
  const own = all.find(({ text }) => commandIn(text) && !agents.includes(text));
  if (!own || kind !== "none") return;
  throw usageError(
    "unconfined_command",
    `The arm ${own.label} has a command as its agent, and a scenario's command is never run unconfined.`,
    "Leave out --unconfined, or give the same command as an --agent.",
  );
}

function knownAgentsIn({ text }: Wanted): KnownAgent[] {
  const command = commandIn(text);
  return command ? agentsNamedIn(command.line) : KNOWN_AGENTS.filter(({ id }) => id === text);
}

/**
 * In a run of different agents, a key or gateway of one maker goes only to the agents that read it. A program that
 * pdesk does not know gets it only if none of the others is its owner.
 */
function ownVariables<Value>(
  env: Record<string, Value>,
  wanted: Wanted,
  all: readonly Wanted[],
): Record<string, Value> {
  if (all.every(({ text }) => text === wanted.text)) return env;
  const own = knownAgentsIn(wanted);
  const isReadBy = (agents: readonly KnownAgent[], name: string): boolean =>
    agents.some(({ variables }) => variables.choosing.test(name));
  const others = own.length > 0 ? KNOWN_AGENTS : all.flatMap(knownAgentsIn);
  return Object.fromEntries(
    Object.entries(env).filter(([name]) => isReadBy(own, name) || !isReadBy(others, name)),
  );
}

function isPriced(wanted: Wanted): boolean {
  const known = knownAgentsIn(wanted);
  if (known.length > 0 && known.every(({ statesCost }) => statesCost)) return true;
  return wanted.prices === "transcript" ? commandIn(wanted.text) !== undefined : wanted.prices !== undefined;
}
