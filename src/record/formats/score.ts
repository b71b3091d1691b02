import type { VerdictStatus } from "./check.ts";
import type { InstalledSurface } from "./installed.ts";
import type { Surface } from "./mode.ts";
import type { Review } from "./review.ts";
import type { Tokens, TranscriptFile } from "./transcript.ts";

export interface PathCount {
  path: string;
  count: number;
}

export interface SurfaceCount {
  surface: string;
  count: number;
}

export interface ClientCount {
  /** The product that its User-Agent names, such as `curl`, or `unknown`. */
  client: string;
  count: number;
}

export interface InstalledUse {
  surface: InstalledSurface;
  /** Null where the transcript cannot show it. */
  loaded: boolean | null;
}

export interface DocsProfile {
  fetches: number;
  deadEnds: number;
  /** Every docs request by path, most first, dead ends included. */
  pages: PathCount[];
  deadEndPaths: (PathCount & { format: string | null })[];
  /** The requests that delivered something, by who made them, most first. */
  clients: ClientCount[];
  surfaces: {
    /** Null where the log names a mode that pdesk does not know. */
    offered: Surface[] | null;
    /** Surfaces that delivered something. */
    used: SurfaceCount[];
    /** Surfaces that were asked for while off. */
    triedWhileOff: SurfaceCount[];
    /** Only where the arm installed something. */
    installed?: InstalledUse[];
  };
}

export interface RuntimeProfile {
  calls: number;
  errors: number;
  tools: { tool: string; count: number }[];
  /** Whether a call completed the scenario's task, such as reconciling an invoice. */
  goalReached: boolean;
}

export interface WallTime {
  /** The agent's own span. */
  agentMs: number | null;
  /** From the start of the run to where a reviewer stopped the clock. */
  confirmedMs: number | null;
  /** The part of `agentMs` in which it waited for a person's next message. */
  waitingMs: number;
  /** The transcript ends early, so `agentMs` may be short. */
  lowerBound: boolean;
}

/** Iterations by cause. The first four add up to the iterations; `confirmed` says how many a reviewer ruled on. */
export interface ErrorsByCause {
  docGap: number;
  apiLegibility: number;
  agentError: number;
  unattributed: number;
  confirmed: number;
}

export interface JudgedOutcome {
  id: number;
  status: VerdictStatus;
  /** Null while nobody has judged it. */
  judge: "check" | "review" | null;
  title: string;
  hard: boolean;
  /** What the judge saw. */
  note: string;
}

export interface Completion {
  passed: number;
  undetermined: number;
  of: number;
  outcomes: JudgedOutcome[];
}

export type TokenUse = Tokens & { costUsd: number | null };

/** What a row takes from the server's log. All of it is null or empty for a transcript that stands alone. */
export interface LogFigures {
  arm: string | null;
  mode: string | null;
  docs: DocsProfile | null;
  /** Events are missing from the log, so every count is a lower bound. */
  incomplete: boolean;
  /** `local`, `network` or `tunnel`, as the starts recorded it, or `mixed`. */
  access: string | null;
  api: { requests: number; errors: number } | null;
  environmentFaults: number | null;
  /** Links that lead nowhere in pdesk's copy of the docs. They are neither fetches nor dead ends. */
  unresolvedLinks: PathCount[];
  runtime: RuntimeProfile | null;
}

/** What a row holds besides its columns and its failures. */
export interface RowDetails extends Omit<LogFigures, "docs"> {
  trial: string;
  scenario: string | null;
  /** Only in a suite. */
  task?: string;
  /** The transcript is cut off, or some API errors fit none of its calls. */
  iterationsLowerBound: boolean;
  transcripts: TranscriptFile[];
  people: Record<"built" | "ran" | "judged", string | null>;
  /** The webhook probes that a reviewer sent last. */
  probes: Review["probes"];
  /** The reviewer's own. */
  caveats: string[];
  /** Only where the trial has been reviewed. */
  review?: Rulings;
}

/** Each outcome, failure and finding that a reviewer marked or wrote on. A null status or ruling leaves it as pdesk has it. */
export interface Rulings {
  outcomes: { id: number; title: string; status: VerdictStatus | null; agentsFault: boolean; note: string }[];
  causes: { id: string; command: string; ruling: Review["causes"][string]["ruling"]; note: string }[];
  findings: {
    id: string;
    place: string | null;
    ruling: Review["findings"][string]["ruling"];
    note: string;
  }[];
  /** From the start of the run to where the clock was stopped. */
  stoppedAfterMs: number | null;
}

/** All that a reviewer entered for one trial. */
export type TrialReview = Pick<RowDetails, "trial" | "people" | "probes" | "caveats" | "review">;
