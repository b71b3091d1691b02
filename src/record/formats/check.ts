import * as v from "valibot";

export const VerdictStatus = v.picklist(["pass", "fail", "undetermined"]);
export type VerdictStatus = v.InferOutput<typeof VerdictStatus>;

/** What closed a trial off: bubblewrap on Linux, Seatbelt on macOS, or nothing. */
export const ConfinementKind = v.picklist(["bubblewrap", "seatbelt", "none"]);
export type ConfinementKind = v.InferOutput<typeof ConfinementKind>;

const Check = v.object({
  id: v.number(),
  name: v.string(),
  status: VerdictStatus,
  observed: v.string(),
  /** A file name in the result's own folder. Null where there was no page to picture. */
  screenshot: v.nullable(v.string()),
});

/** The check that follows a task's outcomes where its starter has tests. A stored result has no other mark of it, so the name is fixed. */
export const STARTER_TESTS = "The starter's own tests still pass";

/** One of the app's own commands. These are reported apart from the checks. */
const Step = v.object({
  name: v.picklist(["install", "build", "test", "start"]),
  status: v.picklist(["pass", "fail", "skipped"]),
  command: v.nullable(v.string()),
  observed: v.string(),
  ms: v.number(),
  /** The last lines that it printed. */
  output: v.array(v.string()),
});

/** What `check --json` prints and a trial stores. */
export const CheckResult = v.object({
  format: v.literal(1),
  passed: v.boolean(),
  checks: v.array(Check),
  scenario: v.string(),
  /** Only in a suite. */
  task: v.optional(v.string()),
  /** Milliseconds since the epoch. */
  checkedAt: v.number(),
  submission: v.optional(v.object({ number: v.number(), seal: v.string() })),
  steps: v.optional(v.array(Step)),
  warnings: v.optional(v.array(v.string())),
  driver: v.optional(v.picklist(["auto", "human"])),
  /** The program that showed the app, with its version. */
  browser: v.optional(v.string()),
  confinement: v.optional(ConfinementKind),
  /** Hosts that the app asked for, and that the confinement refused. */
  refusedHosts: v.optional(v.array(v.string())),
  /** The pdesk that judged. */
  version: v.optional(v.string()),
});

export type Step = v.InferOutput<typeof Step>;
export type Check = v.InferOutput<typeof Check>;
export type CheckResult = v.InferOutput<typeof CheckResult>;

/** Why the sandbox may not have seen every call of an app. `port` is the sandbox's. */
export type UnseenCalls =
  | { code: "certificate_refused"; host: string }
  | { code: "host_closed"; host: string }
  | { code: "names_api_host"; file: string; host: string }
  | { code: "names_other_origin"; port: number; file: string; origin: string }
  | { code: "packages_may_call"; port: number };

/** Something that may make a check's result wrong, or that its reader should know. A result stores it as a sentence. */
export type CheckWarning =
  | { code: "outward_link"; path: string }
  | { code: "secret_masked"; path: string; names: readonly string[] }
  | { code: "own_test_failed" }
  | { code: "starter_tests_unread" }
  | { code: "no_entry_file"; file: string }
  | { code: "app_ended" }
  | { code: "app_ended_printing"; lines: readonly string[] }
  | { code: "script_not_loaded"; origin: string }
  | { code: "callback_port_taken"; port: number }
  | { code: "old_account" }
  | UnseenCalls
  | { code: "base_url_unused"; why: UnseenCalls; variable: string | undefined };
