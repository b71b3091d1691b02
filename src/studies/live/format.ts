import type { Tokens } from "../../record/formats/transcript.ts";
import type { SearchCall, SearchLedger } from "../search/format.ts";
import type { Candidate, Coverage, Invented, MarketReport, Plan } from "./market/format.ts";
import type { Question, Targets } from "./questions-format.ts";

/** `hermetic`: a stand-in answered the searches, which proves nothing about the live provider. */
export type RunKind = "live" | "hermetic" | "web off";

/** `questions/1/questions.json`: all that is fixed before the first question is asked. */
export interface SealedQuestions {
  format: 1;
  kind: RunKind;
  questions: Question[];
  targets: Targets;
  warehouse: { records: number; sha256: string };
  subject: { name: string; sha256: string };
  warnings: string[];
}

/** One asking of one question. */
export interface Slot {
  label: string;
  question: Question;
  web: boolean;
  /** The label of the first observation, which a retry never replaces. */
  retryOf: string | null;
  retryReason: string | null;
}

export interface Leak {
  kind: string;
  place: string;
}

/** What came of one asking, redacted. `asking.json` holds it as it grows, so that a kill loses none of it. */
export interface Observation {
  format: 1;
  slot: Slot;
  askedAt: number;
  /** Null where it was cut off. */
  elapsedMs: number | null;
  ledger: Omit<SearchLedger, "hermetic">;
  brief: object | null;
  plan: Plan | null;
  coverage: Coverage;
  report: MarketReport | null;
  invented: Invented | null;
  /** Why there is no report, or what went wrong after it was given. */
  trouble: string | null;
  /** False where the subject's own calls did not carry the run's id. */
  keptSession: boolean;
  costUsd: number | null;
  tokens: Tokens | null;
  /** What an agent read besides its tools. */
  contamination: string[];
  leaks: Leak[];
  warnings: string[];
}

/** The breaches of each gate. */
export type Gates = Record<"duplicates" | "noEvidence" | "urlsNotInLedger" | "idsNotInLedger", string[]>;

export interface Flag {
  kind: "one_origin" | "inference_as_fact" | "empty_market" | "control_candidate" | "outside_tools";
  detail: string;
}

/** Null is a check that could not be made, and `notes` say why. */
export interface CitationCheck {
  /** The candidate's rank, from 1. */
  candidate: number;
  id: string;
  url: string | null;
  opens: boolean | null;
  supportsExcerpt: boolean | null;
  dateAgrees: boolean | null;
  notes: string[];
}

/** `answers/N/LABEL.capture.json`. */
export interface Capture extends Slot {
  format: 1;
  kind: RunKind;
  askedAt: number;
  /** Why there is no answer. */
  failure: string | null;
  plan: {
    brief: object | null;
    kept: string[];
    dropped: Plan["dropped"] | null;
    depth: Plan["depth"] | null;
    sessionIsRun: boolean | null;
  };
  spend: {
    audit: SearchCall[];
    providerMs: number | null;
    totalMs: number | null;
    costUsd: number | null;
    tokens: Tokens | null;
  };
  yield: {
    documents: number;
    withoutExcerpt: number;
    candidatesBeforeMerging: number | null;
    candidatesAfterMerging: number | null;
    candidates: Candidate[];
    coverage: Coverage;
  };
  citations: CitationCheck[];
  words: { warnings: string[]; answer: string | null };
  /** Null where there is no answer to hold to them. */
  gates: Gates | null;
  flags: Flag[];
  leaks: Leak[];
}

/** `scores/N/LABEL.score.json`: a person's word on one answer. */
export interface Score {
  format: 1;
  label: string;
  usefulness: number;
  /** The ranks of the useful candidates, from 1. */
  useful: number[];
  note: string | null;
}

export interface SummaryRow {
  label: string;
  role: "question" | "web off" | "control";
  retryOf: string | null;
  failure: string | null;
  candidates: number | null;
  usefulInTop10: number | null;
  precision: number | null;
  usefulness: number | null;
  providerCalls: number;
  totalMs: number | null;
  costUsd: number | null;
  /** The targets that it missed. Only the first pass counts towards the verdict. */
  missed: string[];
}

/** `summaries/N/summary.json`. */
export interface LiveSummary {
  format: 1;
  kind: RunKind;
  subject: string;
  verdict: "passed" | "missed targets" | "failed";
  targets: Targets;
  rows: SummaryRow[];
  gates: Gates;
  leaks: Leak[];
  flags: (Flag & { label: string })[];
  citations: Record<"opens" | "supportsExcerpt" | "dateAgrees", { yes: number; no: number; unknown: number }>;
  /** With the web, less without. Null where either half has no answer, or no web search worked. */
  lift: { question: string; useful: number; usefulness: number; usefulOnlyWithWeb: string[] } | null;
  warnings: string[];
}
