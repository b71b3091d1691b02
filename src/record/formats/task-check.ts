import type { Check, VerdictStatus } from "./check.ts";

/** One of a task's own apps, graded. */
export interface TestedApp {
  role: "reference" | "starter" | "wrong";
  folder: string;
  expected: "pass" | "fail";
  status: VerdictStatus;
  /** Whether the status is the expected one. Undetermined never is. */
  ok: boolean;
  /** The ids of the checks that it failed, without those that the reference failed before it. */
  caughtBy: number[];
  checks: Omit<Check, "screenshot">[];
  /** Why it could not be checked at all. */
  error?: string;
  /** What `check` would note of it. */
  warnings: string[];
}

export interface TestedTask {
  /** The scenario's name, where that is one task. */
  task: string;
  passed: boolean;
  apps: TestedApp[];
  /** The ids of the outcomes that no app failed, so that nothing shows that they can fail. */
  neverFailed: number[];
}

/** Something in a prompt that only the docs should have told the agent. */
export interface Giveaway {
  kind: "operation" | "field" | "fact";
  text: string;
}

/** What makes the test of a task say less than it might. None of these fails it. */
export type TaskWarning = { task: string } & (
  | { code: "no_reference" | "no_wrong_app" | "no_evidence" | "starter_tests_fail" }
  | ({ code: "giveaway" } & Giveaway)
  /** Only where the reference did not pass, as it may have needed one. */
  | { code: "starter_omits"; paths: string[] }
  /** Likewise, as quoting one is right where an inner shell or a script reads it. */
  | { code: "quoted_variables"; variables: string[] }
);

/** What `check --json` prints where it is given no app, with each warning as a sentence. */
export interface TasksResult<Warning = string> {
  format: 1;
  scenario: string;
  /** Every app did as it must, and there was at least one. */
  passed: boolean;
  tasks: TestedTask[];
  warnings: Warning[];
}
