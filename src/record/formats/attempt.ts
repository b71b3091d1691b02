import * as v from "valibot";
import { ConfinementKind, VerdictStatus } from "./check.ts";
import { Prices } from "./money.ts";
import { described } from "./scenario-fields.ts";

export const AttemptStatus = v.picklist(["pass", "fail", "undetermined", "void"]);

export const AttemptCheck = v.object({
  name: described(
    v.string(),
    'The check. A failed attempt whose first check is "There is an app" left no app, and fails every outcome.',
  ),
  status: described(VerdictStatus, "Its result."),
  observed: described(v.string(), "What the grader saw."),
});

const Repairs = v.object({
  firstPass: described(VerdictStatus, "The result of the first submission."),
  rounds: described(v.number(), "How many repairs followed it."),
  ownAttempts: described(
    v.nullable(v.number()),
    "How many builds and tests the agent ran itself. Null where its transcript does not show them.",
  ),
  final: described(VerdictStatus, "The result of the last submission."),
});

const Discovery = v.object({
  target: described(v.nullable(v.string()), "The package of --target."),
  hermetic: described(v.boolean(), "Whether a stand-in answered the searches."),
});

/** A line of `attempts.jsonl`. */
export const Attempt = v.object({
  task: described(v.string(), "The task's id."),
  arm: v.optional(described(v.string(), "The arm's name. Without it, the arm is named after the file.")),
  attempt: described(v.number(), "The attempt's number. The replacement of a void has the same number."),
  status: described(AttemptStatus, "The result. With repairs, it is that of the last submission."),
  tokens: v.nullish(described(v.number(), "The tokens that the agent spent.")),
  format: v.optional(described(v.literal(1), "The version of this format.")),
  tokensLowerBound: v.optional(
    described(v.boolean(), "Whether the agent was cut off, and so may have spent more."),
  ),
  costUsd: v.nullish(described(v.number(), "The cost in US dollars.")),
  userPrices: v.optional(
    described(Prices, "The prices of --price, where costUsd comes from them and not from the transcript."),
  ),
  agentMs: v.nullish(described(v.number(), "How long the agent worked, in milliseconds.")),
  confirmedMs: v.nullish(
    described(
      v.number(),
      "The milliseconds from the agent's start to the end of the check that the app passed.",
    ),
  ),
  claim: v.nullish(
    described(v.picklist(["done", "failed"]), "What the agent said of its own work. It decides nothing."),
  ),
  timedOut: v.optional(described(v.boolean(), "Whether the agent ran out of time.")),
  reason: v.optional(described(v.string(), "Why the attempt is void or undetermined.")),
  checks: v.optional(described(v.array(AttemptCheck), "The checks that decided it.")),
  flags: v.optional(
    described(
      v.array(v.string()),
      "What puts a pass in doubt, such as an edit to the script that a check runs.",
    ),
  ),
  contamination: v.optional(
    described(
      v.array(v.string()),
      "What the agent read that could have given the answer away. With any entry, the attempt counts as undetermined.",
    ),
  ),
  confinement: v.optional(described(ConfinementKind, "How the agent was confined.")),
  refusedHosts: v.optional(
    described(
      v.array(v.string()),
      "The hosts that the agent or its app asked for, and that the confinement refused.",
    ),
  ),
  repairs: v.optional(described(Repairs, "The figures of an attempt that was allowed repairs.")),
  discovery: v.optional(described(Discovery, "Marks an attempt at package discovery, which enters no rate.")),
  trial: v.optional(
    described(
      v.string(),
      "The trial's folder. The path starts at the folder of this file, and must stay within it.",
    ),
  ),
  log: v.optional(
    described(v.string(), "The trial's log, if it had a sandbox. The path is written in the same way."),
  ),
  startedAt: v.optional(described(v.number(), "When it began, in milliseconds since the epoch.")),
  elapsedMs: v.optional(
    described(v.number(), "How long the whole trial took with its checks, in milliseconds."),
  ),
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
