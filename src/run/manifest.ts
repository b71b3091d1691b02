import { release } from "node:os";
import { version } from "../../package.json";
import type { Experiment, Inputs } from "../record/formats/experiment.ts";
import { shardText } from "../record/formats/shard.ts";
import { changedInputName, changedInputs } from "../record/runs/changed-inputs.ts";
import { runWarningText } from "../show/run-warning.ts";
import { usageError } from "../system/error.ts";
import type { Confinement } from "../system/process/confinement.ts";
import { isSecret } from "../system/secrets/find.ts";
import { maskKnownIn } from "../system/secrets/known.ts";
import { MASK } from "../system/secrets/mask.ts";
import type { Agent } from "./agents/agent.ts";
import type { Plan, RunRequest } from "./plan.ts";
import { commitOf } from "./repository.ts";

export function manifestOf(
  plan: Plan,
  { agent, env }: { agent: Agent; env: RunRequest["env"] },
  confinement: Confinement,
  request: RunRequest,
): Experiment {
  const { kind, name, suite, timeoutMs, k } = plan;
  const tasks = recordedTasks(plan);
  const warnings = plan.warnings.map(runWarningText);
  const inputs: Inputs = {
    ...{ kind, name, suite, tasks, timeoutMs },
    arms: recordedArms(plan),
    digests: { ...plan.digests, pdesk: version },
    agent: agent.about,
    // With several agents, each arm records those of its own.
    env: recordedVariables(plan.arms[0]?.agent ? request.env : env),
    repairs: request.repairs,
    confinement: confinement.kind,
    ...(confinement.kind !== "none" && { allow: [...confinement.allow] }),
    ...(request.tunnel && { tunnel: true }),
    ...(plan.upstream === "shared" && { sharedUpstream: true }),
  };
  const environment = {
    pdesk: version,
    system: `${process.platform} ${release()} ${process.arch}`,
    sourceCommit: commitOf(plan.sources[0] ?? "."),
  };
  const [id, createdAt] = [crypto.randomUUID(), request.now()];
  const { command, shard } = request;
  // As it will be stored, so that a resumed run compares like with like.
  return maskKnownIn({ format: 1, id, createdAt, inputs, k, shard, command, environment, warnings });
}

export function recordedTasks({ tasks }: Plan): Inputs["tasks"] {
  return tasks.map(({ id, title, prompt, noDocsPrompt, digest }) => ({
    id,
    title,
    prompt,
    noDocsPrompt,
    digest,
  }));
}

export function recordedArms({ arms }: Plan): Inputs["arms"] {
  return arms.map(({ declared: _, ...arm }) => ({
    ...arm,
    env: recorded(arm.env, (value) => `[masked ${Bun.SHA256.hash(value, "hex").slice(0, 6)}]`),
  }));
}

/** More attempts after a look at the result would make its p-value too small, so `k` is fixed too. */
export function refuseChanged(begun: Experiment, asked: Experiment, folder: string): void {
  const changed = changedInputs(begun.inputs, JSON.parse(JSON.stringify(asked.inputs))).map(changedInputName);
  if (begun.k !== asked.k) changed.push(`number of attempts (it had --k ${begun.k})`);
  if (!Bun.deepEquals(begun.shard, asked.shard)) changed.push(`shard (it had ${shardText(begun.shard)})`);
  if (changed.length === 0) return;
  const problem = `${folder} holds an experiment with other inputs. Changed: ${changed.join("; ")}.`;
  throw usageError("other_experiment", problem, "Give the same command to resume it, or another --out.");
}

/** Those of `--env`. */
export function recordedVariables(env: Record<string, string>): Record<string, string> {
  return recorded(env, () => MASK);
}

/** Replacing an expired key does not make another experiment. Replacing what the arms differ in does, secret or not. */
function recorded(
  env: Record<string, string | undefined>,
  hidden: (secret: string) => string,
): Record<string, string> {
  const set = Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [{ name, value }]));
  return Object.fromEntries(
    set.map(({ name, value }) => [name, isSecret(name, value) ? hidden(value) : value]),
  );
}
