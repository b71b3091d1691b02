import * as v from "valibot";
import { ConfinementKind } from "./check.ts";

export const MOST_ARMS = 100;

const Words = v.record(v.string(), v.string());

const ArmAgent = v.object({
  /** Its short name in this experiment: that of an `--agent`, or of the arm that declares it. */
  label: v.string(),
  /** As `agent` of the inputs. */
  about: v.record(v.string(), v.unknown()),
  /** The variables of `--env` that it is given. */
  env: Words,
});

const Arm = v.object({
  name: v.string(),
  /** Only where the experiment has more than one agent or model. */
  agent: v.optional(ArmAgent),
  /** Where `--agent` was repeated, each arm is recorded once for each agent. This is the name that those share. */
  gridRow: v.optional(v.string()),
  /** The arm that it is tested against, where that is not the first. A control names itself. */
  control: v.optional(v.string()),
  /** The docs mode, where there is a sandbox. */
  mode: v.nullable(v.string()),
  /** Variables that only this arm has. A secret's value is masked. */
  env: Words,
  /** Its request, where that is not the task's. */
  prompt: v.optional(v.string()),
  /** In a suite: what it adds to the request of each task. */
  hint: v.optional(v.string()),
  /** Where it serves no docs: the request as it is reworded to say so. */
  noDocsPrompt: v.optional(v.string()),
  /** The paths of the pages that it does not serve. */
  withheld: v.optional(v.array(v.string())),
  /** A digest for each part of the docs in which the arms differ: a page by its path, or a name such as `llms.txt`. */
  docs: v.optional(Words),
  /** A digest of each thing that it installs for its agent: `skills/NAME`, or `instructions`. */
  installs: v.optional(Words),
});

const Task = v.object({
  id: v.string(),
  title: v.string(),
  prompt: v.string(),
  /** In a suite, this stands for the `noDocsPrompt` of the arms. */
  noDocsPrompt: v.optional(v.string()),
  /** Of its outcomes, scripts and starter, where the scenario's digests do not cover them. */
  digest: v.optional(v.string()),
});

/** All that makes two attempts part of one experiment. A run that differs in any of it is refused. */
const Inputs = v.object({
  kind: v.picklist(["scenario", "corpus"]),
  name: v.string(),
  /** The scenario has `tasks`, however few of them were run. */
  suite: v.optional(v.literal(true)),
  /** The control comes first. */
  arms: v.array(Arm),
  tasks: v.array(Task),
  /** Of the corpus, the docs, the package and so on, by name. */
  digests: Words,
  /** The first arm's agent, its version, its model and its settings. */
  agent: v.record(v.string(), v.unknown()),
  /** Variables that every arm has, as in an arm. */
  env: Words,
  timeoutMs: v.nullable(v.number()),
  repairs: v.number(),
  confinement: ConfinementKind,
  /** The addresses that `--allow` opened. Absent where the network was not closed. */
  allow: v.optional(v.array(v.string())),
  /** The docs had a public address too, for a web tool that fetches from its maker's servers. */
  tunnel: v.optional(v.literal(true)),
  /** Every trial used the same state of the user's API, so they ran one at a time. */
  sharedUpstream: v.optional(v.literal(true)),
});

/** `DIR/experiment.json`. */
export const Experiment = v.object({
  format: v.literal(1),
  id: v.string(),
  createdAt: v.number(),
  inputs: Inputs,
  /** Attempts for each task in each arm. */
  k: v.number(),
  /** The share of the attempts that this folder makes. `index` counts from 1. */
  shard: v.optional(v.object({ index: v.number(), of: v.number() })),
  /** The words after `pdesk` that run it, without `--out`, `--only` or any secret. */
  command: v.array(v.string()),
  /** pdesk's version, the system, and the commit of the folder that the inputs came from. */
  environment: v.record(v.string(), v.nullable(v.string())),
  warnings: v.array(v.string()),
});

export type Arm = v.InferOutput<typeof Arm>;
export type Inputs = v.InferOutput<typeof Inputs>;
export type Experiment = v.InferOutput<typeof Experiment>;

/** Whether attempts are told apart by their task. A scenario with a top-level prompt is one task. */
export function namesTasks({ kind, suite }: Pick<Inputs, "kind" | "suite">): boolean {
  return kind === "corpus" || suite === true;
}

export function controlOf<Each extends Pick<Arm, "name" | "control">>(
  arms: readonly Each[],
  arm: Each,
): Each {
  return arms.find(({ name }) => name === arm.control) ?? arms[0] ?? arm;
}

/** What an arm asks of the agent, where the task's own request is `brief`. */
export function requestIn({ prompt, hint }: Pick<Arm, "prompt" | "hint">, brief: string): string {
  const request = prompt ?? brief;
  return hint === undefined ? request : `${request.trimEnd()}\n\n${hint}`;
}
