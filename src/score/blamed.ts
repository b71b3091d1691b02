import type { DocsText } from "../record/formats/docs-text.ts";
import type { Finding } from "../record/formats/finding.ts";
import type { Review } from "../record/formats/review.ts";
import type { JudgedOutcome } from "../record/formats/score.ts";
import type { Defect, LostFact } from "../record/formats/trial-evidence.ts";
import type { ApiCall } from "./history.ts";
import type { Span } from "./iterations/iterations.ts";
import type { Suspect } from "./suspects.ts";

/** A trial's blame. findings/ makes and ranks it; the type is here because an experiment's attempts carry it. */
export interface TrialBlame {
  /** From its traffic, its errors, its agent's remarks and its reviewer, and from the spec on the pages that it read. */
  found: TrialFinding[];
  /** The texts that its agent was sent, and the folder of its files. */
  texts: readonly DocsText[];
  folder: string | undefined;
  /** The reviewer's, by the id of a finding. */
  rulings: Review["findings"];
  blamed: BlamedFailure[];
  /** False without a log, or with one too long to follow. `blamed` is then empty. */
  followed: boolean;
  /** By path. Empty in an arm that lacks docs on purpose, and for a contaminated attempt. */
  pages: ReadonlyMap<string, PageVersion>;
  /** The paths of the pages of which pdesk knew that it served only a part. */
  partial: ReadonlySet<string>;
  /** Whether the transcript accounts for every token, so that a recovery's cost is no lower bound. */
  spentExact: boolean;
}

/** A finding, with where the trial ran into it: the calls that failed, the ids of steps, and those of outcomes. */
export interface Observed extends Finding {
  /** Absent where the agent was only sent the line. */
  met?: { calls: ApiCall[]; steps: string[]; outcomes: number[] };
}

/** What a finding cost one trial. */
export interface Cost {
  isMet: boolean;
  recoveries: (Span | null)[];
  outcomes: number[];
  failedCalls: number;
}

export type TrialFinding = Finding & Cost;

/** One failed outcome, or one kind of API error, with the pages that should have prevented it. */
export interface BlamedFailure {
  what: { code: "outcome"; judged: JudgedOutcome } | { code: "api_error"; call: ApiCall; times: number };
  /** The outcome's id. Null for an API error. */
  outcome: number | null;
  /** What the judge noted, or the transcript's line with the error. Null where there is neither. */
  quote: string | null;
  /** The ids of the iterations in which the agent met it, and the tokens that each took. */
  iterations: string[];
  recoveries: (Span | null)[];
  pages: Suspect[];
  /** The latest first. */
  readJustBefore: string[];
  excused: Excuse | null;
}

/** Why a failure is laid on no page. */
export type Excuse =
  | { code: "agents_error" | "app_did_not_start" | "no_change" | "harmless" | "contaminated" | "no_docs" }
  | { code: "pages_withheld"; pages: readonly string[] };

export interface PageVersion {
  source: string | null;
  /** Equal where the text is, and the same starting points lead to it. */
  version: string;
  sent: boolean;
  /** The facts that it should hold, and that no surface does. */
  lacks: Defect[];
  /** Those that it holds, and that never reached the model though it was sent. */
  lost: LostFact[];
  /** Its own text and its snippets, if it was sent and the trial kept them. */
  texts: DocsText[];
}
