import * as v from "valibot";
import { Attempt } from "./attempt.ts";
import { Experiment } from "./experiment.ts";

export const TASK_ORGANIZATION = "pdesk";

/** Where things lie in an exported task's containers. Harbor mirrors what it collects under a trial's `artifacts/`. */
export const IN_CONTAINER = {
  app: "/app",
  /** The app on its way to the verifier. */
  packed: "/var/tmp/pdesk-app",
  /** The sidecar's log, trial and task. */
  record: "/var/lib/pdesk",
  /** A copy of the agent's trajectory, as Harbor gives a separate verifier none of the agent's logs. */
  transcript: "/var/tmp/pdesk-transcript",
  /** The sidecar's signs of life. */
  state: "/run/pdesk",
  /** Shared with the agent's container, for what `setup` printed. */
  account: "/run/pdesk-account",
  /** Shared too, where there is an account, so that the sidecar can mask what Harbor will keep. */
  handOver: "/run/pdesk-hand-over",
  verifier: "/logs/verifier",
} as const;

/** `graded` is the verifier's copy of the record, within its folder. */
export const HARBOR_FILES = {
  task: "pdesk-task.json",
  log: "trial.log",
  graded: "pdesk",
  grade: "grade.json",
  ready: "ready",
  account: "variables.sh",
  packed: "app.tgz",
} as const;

/** What the containers need to know of their task, and a report of the experiment that it is part of. */
export const HarborTask = v.object({
  format: v.literal(1),
  /** A built-in name, or a path from this file. */
  scenario: v.string(),
  /** Only in a suite. */
  task: v.optional(v.string()),
  arm: v.string(),
  port: v.number(),
  instruction: v.string(),
  docsDigest: v.string(),
  inputs: v.pick(Experiment.entries.inputs, ["name", "suite", "arms", "tasks", "digests", "timeoutMs"]),
  /** The arm of each of the export's tasks, by its name without the organization. */
  armOfTask: v.record(v.string(), v.string()),
  /** In a suite, the id of the suite's task that each of those is. */
  idOfTask: v.optional(v.record(v.string(), v.string())),
  warnings: v.array(v.string()),
});

/** The verifier's finding, of which a reward can hold only the numbers. */
export const HarborGrade = v.object({
  format: v.literal(1),
  ...v.pick(Attempt, ["status", "reason", "checks", "flags", "contamination"]).entries,
  /** A fault while the agent worked, which may also be why its time ran out. */
  doubt: v.optional(v.string()),
  /** Only where the arm has a Docs MCP. */
  mcpConnected: v.optional(v.boolean()),
});

export type HarborTask = v.InferOutput<typeof HarborTask>;
export type HarborGrade = v.InferOutput<typeof HarborGrade>;

/** In the letters that Harbor allows. */
export function taskNameOf(scenario: string, arm: string, task?: string): string {
  return `${scenario}-${task === undefined ? "" : `${task}-`}${arm.replaceAll("+", "_")}`
    .toLowerCase()
    .replace(/[^a-z\d_]+/g, "-")
    .replace(/^[-_]+|[-_]+$/g, "");
}
