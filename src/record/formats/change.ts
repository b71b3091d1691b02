import type { MergedFinding } from "./finding.ts";

export const SIDES = ["before", "after"] as const;

/** The docs without a change, and with it. */
export type Side = (typeof SIDES)[number];

/** The attempts at one task with one version of the docs. Voids are left out. */
export interface SideCounts {
  passed: number;
  failed: number;
  undetermined: number;
  /** How many of them an earlier start had made. */
  reused: number;
  /** How many were sent a page that changed. */
  readChange: number;
  /** The results folder that holds them. */
  results: string | null;
}

/** Why a task was run. `unknown` is one that declares no page and has no earlier trial, and `control` one that is not touched. */
export type Touch = "declared" | "read" | "every_task" | "unknown" | "control";

export interface TaskChange extends Record<Side, SideCounts> {
  task: string;
  why: Touch;
  /** `harm` is a fall that chance does not explain. */
  verdict: "harm" | "no_harm" | "unfinished";
}

/** What one start spent on agents. Null is unknown. */
export interface Spent {
  attempts: number;
  tokens: number | null;
  costUsd: number | null;
  /** Some attempt has no figure, or only part of one. */
  lowerBound: boolean;
}

/** Why a judgement could not be finished. An error has the words that pdesk would print for it. */
export type Obstacle =
  | { code: "budget" }
  | { code: "undetermined" | "no_grader"; task: string }
  | { code: "no_test_server" | "uneven_audit" }
  | { code: "error"; text: string };

export interface Gate {
  verdict: "pass" | "harm" | "unfinished";
  base: { ref: string; commit: string };
  /** The paths of pages, and names such as `OpenAPI` for the rest. */
  changed: string[];
  /** Those that the change adds. */
  findings: MergedFinding[];
  /** How many confirmed findings it removes, and how many it leaves as they were. */
  mended: number;
  old: number;
  /** Null where no agent was named. */
  arm: string | null;
  tasks: TaskChange[];
  untouched: string[];
  spent: Spent;
  obstacles: Obstacle[];
}

/** Why a finding has no change in the patch. */
export type LeftOut =
  | { code: "needs_agent" | "no_source" | "outside_docs" | "not_text" | "already_changed" | "over_limit" }
  | { code: "no_edit" | "writer_failed" | "budget" | "too_long" | "overlaps" | "pastes_answer" }
  | { code: "not_cleared" | "breaks_docs" }
  | { code: "adds_finding"; finding: MergedFinding }
  | { code: "harm"; task: string }
  | { code: "no_better" };

/** Of the decided attempts at the tasks that read a change's pages, how many went badly. */
export interface Trouble {
  troubled: number;
  of: number;
}

/** Some lines of a file of the docs, from `line` on, and what takes their place. */
export interface Edit {
  source: string;
  line: number;
  removed: string[];
  added: string[];
}

/** The findings that have one cause, and what was done about them. */
export interface FixChange {
  findings: MergedFinding[];
  /** Null where nothing was written. */
  by: "evidence" | "agent" | null;
  verdict: "proven" | "consistent" | "not_helpful" | "not_patched";
  leftOut?: LeftOut;
  /** Whether `audit` showed the finding before the change, and does not after it. */
  clearsAudit: boolean;
  edits: Edit[];
  rerun?: Record<Side, Trouble>;
}

export interface Fix {
  /** The path of fix.patch. */
  patch: string;
  applied: boolean;
  /** Whether the trials that it was made from now hold it, for their report to show. */
  inReport: boolean;
  changes: FixChange[];
  /** How many leads of the audit were left alone. */
  leads: number;
  arm: string | null;
  tasks: TaskChange[];
  spent: Spent;
  obstacles: Obstacle[];
}
