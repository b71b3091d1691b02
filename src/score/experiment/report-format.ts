import type { PageToFix } from "../../record/formats/blame.ts";
import type { VerdictStatus } from "../../record/formats/check.ts";
import type { Range, Spread } from "../../record/formats/figures.ts";
import type { WordedFinding } from "../../record/formats/finding.ts";
import type { TrialReview } from "../../record/formats/score.ts";
import type { ClientUse } from "../clients.ts";
import type { Columns } from "./columns.ts";
import type { Comparison, Spending, SurfaceUptake, TaskTally } from "./comparison-format.ts";
import type { AgentGrid } from "./grid.ts";
import type { RunSummary } from "./run-summary.ts";

export type VerdictCounts = Record<VerdictStatus, number>;

/** In how many trials with a log each surface was on, delivered something, and was asked for while off. */
export interface Uptake {
  trials: number;
  surfaces: (SurfaceUptake & { triedWhileOff: number })[];
}

/** Four figures that are never merged. */
export interface RepairFigures {
  firstPass: VerdictCounts;
  rounds: Spread | null;
  ownAttempts: Spread | null;
  final: VerdictCounts;
}

/** One thing said of some attempts, each named as `task #attempt`, or by its log where it awaits a review. */
export interface Remark {
  text: string;
  attempts: string[];
}

export interface ArmReport {
  name: string;
  mode: string | null;
  /** Passes, fails and undetermined attempts. */
  scored: number;
  passes: number;
  fails: number;
  undetermined: number;
  /** Those of the undetermined that are contaminated, by what their checks or their review said. */
  contaminated: VerdictCounts;
  voids: number;
  timedOut: number;
  /** Attempts whose status comes from a review. */
  reviewed: number;
  /** Attempts with a claim. With none, the next two are null. */
  claims: number;
  falsePositives: number | null;
  falseNegatives: number | null;
  /** By k. Null where undetermined attempts leave only the range. */
  passHatK: Record<string, number | null>;
  passHatKRange: Record<string, Range>;
  /** The k of the headline. */
  k: number;
  /** Each is left out of pass^k for every k above its `scored`. */
  leftOut: { task: string; scored: number }[];
  /** 95%, for pass^1. */
  rateInterval: Range | null;
  tokensPerSuccess: number | null;
  whyNoTokensPerSuccess: string | null;
  spending: Spending;
  columns: Columns;
  /** Who read the docs. Null where no attempt has a log. */
  clients: ClientUse[] | null;
  /** Of all iterations, and those whose cause a reviewer confirmed. */
  causes: { iterations: number; confirmed: number } | null;
  /** Those of a suite name their task, and are counted over its attempts. */
  outcomes: ({ task?: string; id: number; title: string; hard: boolean } & VerdictCounts)[];
  uptake: Uptake | null;
  repairs: RepairFigures | null;
  tasks: ({ task: string; voids: number } & TaskTally)[];
  voidReasons: Remark[];
  undeterminedReasons: Remark[];
  flags: Remark[];
  contamination: Remark[];
}

export interface Hint {
  arm: string;
  task: string;
  kind: "no_app" | "definition" | "false_positive" | "false_negative" | "timeout" | "check";
  /** How to read it, or for `check` the check that failed. */
  text: string;
  attempts: number;
  of: number;
}

/** What an arm with no docs says of the task. */
export interface WithoutDocs {
  arm: string;
  /** The arm with docs that passed most often. */
  against: string;
  testsDocs: "yes" | "partly" | "no" | "unknown";
  /** The outcomes that every one of its attempts passed. Those of a suite are in `outcomesByTask` instead. */
  outcomes: number[];
  outcomesByTask?: Record<string, number[]>;
  sentence: string;
}

/** Whether a task tells anything about the docs. */
export interface TaskWorth {
  task: string;
  /** `needs_docs`: always passed with docs, and never without. `unknown` is for want of decided attempts. */
  tells: "passed_without_docs" | "passed_by_all" | "failed_by_all" | "needs_docs" | "varies" | "unknown";
  /** By every attempt of every arm that has docs. */
  allPassed: boolean;
  /** For each of those arms, and only then. */
  effort: ({ arm: string } & Pick<Columns, "tokens" | "agentMs" | "wrongCalls" | "deadEnds">)[];
}

/** The four questions that a report opens with, in order, as plain text. */
export type Summary = { question: string; answer: string }[];

/** What `report --json` prints. */
export interface ReportResult {
  format: 1;
  summary: Summary;
  arms: ArmReport[];
  /** Only where some run had `--agent` repeated. */
  grids?: AgentGrid[];
  /** Each arm against its experiment's control. */
  comparisons: Comparison[];
  withoutDocs: WithoutDocs[];
  tasks: TaskWorth[];
  findings: WordedFinding[];
  pagesToFix: PageToFix[];
  /** The trials that the findings come from: those with docs, unless contaminated. */
  trialsWithDocs: number;
  /** Only where some attempt has been reviewed. */
  reviews?: TrialReview[];
  hints: Hint[];
  runs: RunSummary[];
  unfinished: boolean;
  /** One plain sentence for each arm against the control, or for an arm that stands alone. */
  sentences: string[];
  warnings: string[];
}
