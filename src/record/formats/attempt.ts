import * as v from "valibot";
import { ConfinementKind, VerdictStatus } from "./check.ts";
import { Prices } from "./money.ts";

export const AttemptStatus = v.picklist(["pass", "fail", "undetermined", "void"]);

export const AttemptCheck = v.object({ name: v.string(), status: VerdictStatus, observed: v.string() });

/** The four figures of a trial that may be repaired. They are never merged. */
const Repairs = v.object({
  firstPass: VerdictStatus,
  rounds: v.number(),
  /** The builds and tests that the agent ran itself. Null where its transcript does not show them. */
  ownAttempts: v.nullable(v.number()),
  final: VerdictStatus,
});

/** A line of `attempts.jsonl`. A void line is followed by its replacement, under the same number. */
export const Attempt = v.object({
  task: v.string(),
  arm: v.optional(v.string()),
  attempt: v.number(),
  /** With repairs, that of the last submission. */
  status: AttemptStatus,
  tokens: v.nullish(v.number()),
  format: v.optional(v.literal(1)),
  /** The run was cut off, so it may have spent more. */
  tokensLowerBound: v.optional(v.boolean()),
  costUsd: v.nullish(v.number()),
  /** Those of `--price`, where `costUsd` comes from them and not from the transcript. */
  userPrices: v.optional(Prices),
  agentMs: v.nullish(v.number()),
  /** From the agent's start to the end of the check that the app passed. */
  confirmedMs: v.nullish(v.number()),
  /** What the agent said of its own work. It decides nothing. */
  claim: v.nullish(v.picklist(["done", "failed"])),
  timedOut: v.optional(v.boolean()),
  /** Why it is void or undetermined. */
  reason: v.optional(v.string()),
  checks: v.optional(v.array(AttemptCheck)),
  /** What puts a pass in doubt, such as an edit to the script that a check runs. */
  flags: v.optional(v.array(v.string())),
  /** What it read or fetched that could have given the answer away. */
  contamination: v.optional(v.array(v.string())),
  confinement: v.optional(ConfinementKind),
  /** Hosts that the agent or its app asked for, and that the confinement refused. */
  refusedHosts: v.optional(v.array(v.string())),
  repairs: v.optional(Repairs),
  /** Marks an attempt of package discovery, which enters no rate. What it found is sealed in its trial. */
  discovery: v.optional(v.object({ target: v.nullable(v.string()), hermetic: v.boolean() })),
  /** From the experiment's folder: the trial's folder, and its log where it had a sandbox. */
  trial: v.optional(v.string()),
  log: v.optional(v.string()),
  startedAt: v.optional(v.number()),
  /** Of the whole trial, its checks included. */
  elapsedMs: v.optional(v.number()),
});

export type AttemptStatus = v.InferOutput<typeof AttemptStatus>;
export type AttemptCheck = v.InferOutput<typeof AttemptCheck>;
export type Attempt = v.InferOutput<typeof Attempt>;

/** The one check of an attempt that left nothing to grade. Stored rows have no other mark of that, so the name is fixed. */
export const NO_APP_CHECK = "There is an app";

export function leftNoApp({ checks }: Attempt): boolean {
  return checks?.[0]?.name === NO_APP_CHECK;
}

/** Where an attempt has only a reward, this much is a pass. The rule is tau-bench's. */
export const FULL_REWARD = 1 - 1e-6;
