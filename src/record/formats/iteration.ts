import type { Cause } from "./review.ts";
import type { Place } from "./transcript.ts";

export type Activity = "build" | "test" | "run" | "api";

/** A build, test, run or API call that went wrong. */
export interface Failure {
  /** The tool call's id. */
  id: string;
  place: Place;
  at: number | null;
  activity: Activity;
  command: string;
  quote: string;
  /** What gave it away. */
  shownBy: "exit_code" | "output" | "log";
}

export interface NotedFailure extends Failure {
  /** The reviewer's. */
  note: string;
  /** The latest first. */
  readJustBefore: string[];
}

export interface Iteration extends NotedFailure {
  /** Where the agent tried again, or else edited. Null where only a reviewer counted it. */
  fixedAt: Place | null;
  /** From the failure to that place. Null where the transcript has no usage by turn. */
  recoveryTokens: number | null;
  cause: Cause;
  /** False while the cause is only pdesk's proposal. */
  confirmed: boolean;
  proposal: { cause: Cause; evidence: string };
}

export interface UncountedFailure extends NotedFailure {
  reason: string;
}
