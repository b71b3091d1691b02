// The questions file that a user writes, the published JSON Schemas, and the files that a live run stores.

import { type JsonSchema, toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { between, list, text, whole } from "../../record/formats/fields.ts";
import { described } from "../../record/formats/scenario-fields.ts";
import type { Tokens } from "../../record/formats/transcript.ts";
import type { SearchCall, SearchLedger } from "../search/format.ts";
import type { Leak } from "../search/redaction.ts";
import {
  Brief,
  type Candidate,
  type Coverage,
  type Invented,
  MarketReport,
  type QueryPlan,
  WarehouseRow,
} from "./market/format.ts";

const Id = v.pipe(
  described(
    v.union([v.string(), v.number()]),
    "A short name, which labels its answer and files. Default: q1, q2 and so on.",
  ),
  v.transform(String),
  v.regex(/^[A-Za-z\d][\w-]{0,39}$/, "is not up to 40 letters, digits, - and _"),
);

const Question = v.strictObject({
  id: v.optional(Id),
  ask: described(text(4000), "The question, in the words that the subject is given."),
  lift: v.optional(
    described(v.boolean(), "True for the one question that is also asked with the web off."),
    false,
  ),
  control: v.optional(
    described(v.boolean(), "True for the last question, whose right answer is no candidates."),
    false,
  ),
});

const Targets = v.strictObject({
  useful: v.optional(described(whole(0, 10), "The fewest useful candidates among the first ten."), 4),
  precision: v.optional(described(between(0, 1), "The lowest share of candidates that are useful."), 0.5),
  usefulness: v.optional(described(between(1, 10), "The lowest score for an answer, from 1 to 10."), 6),
  providerCalls: v.optional(described(whole(0, 20), "The most provider calls for a question."), 2),
});
export type Targets = v.InferOutput<typeof Targets>;

export const QuestionsFile = v.strictObject({
  format: v.optional(described(v.literal(1), "The version of this format, 1.")),
  warehouse: v.optional(described(text(4096), "Your own records: a CSV file, from the folder of this file.")),
  web: v.optional(
    described(v.union([v.boolean(), v.picklist(["on", "off"])]), "On, or off to search only the warehouse."),
  ),
  targets: v.optional(described(Targets, "What each answer should reach. The gates cannot be changed."), {}),
  questions: described(list(Question, 2, 50), "Five real questions, then the control, each with `ask`."),
});
export type Question = v.InferOutput<typeof Question> & { id: string };

export const PUBLISHED = {
  questions: QuestionsFile,
  report: MarketReport,
  warehouse: WarehouseRow,
  brief: Brief,
};

export function liveJsonSchema(name: keyof typeof PUBLISHED): JsonSchema {
  return toJsonSchema(PUBLISHED[name], { target: "draft-07", typeMode: "input" });
}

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

/** One time that a question is asked: with the web or without, for the first time or as a retry. */
export interface QuestionSlot {
  label: string;
  question: Question;
  web: boolean;
  /** The label of the first observation, which a retry never replaces. */
  retryOf: string | null;
  retryReason: string | null;
}

/**
 * What the subject did with one question, redacted. It is saved to `asking.json` at each step, so that a kill
 * loses none of it.
 */
export interface Observation {
  format: 1;
  slot: QuestionSlot;
  askedAt: number;
  /** Null where it was cut off. */
  elapsedMs: number | null;
  ledger: Omit<SearchLedger, "hermetic">;
  brief: object | null;
  plan: QueryPlan | null;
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

/** A gate is a rule that no answer may break, whatever its scores. This lists the breaches of each. */
export type Gates = Record<"duplicates" | "noEvidence" | "urlsNotInLedger" | "idsNotInLedger", string[]>;

/** A flag as a capture stores it. Several codes share a `kind`. */
export interface StoredFlag {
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

/** `answers/N/LABEL.capture.json`: one answer, with what it cost and what pdesk found when it checked it. */
export interface Capture extends QuestionSlot {
  format: 1;
  kind: RunKind;
  askedAt: number;
  /** Why there is no answer. */
  failure: string | null;
  plan: {
    brief: object | null;
    kept: string[];
    dropped: QueryPlan["dropped"] | null;
    depth: QueryPlan["depth"] | null;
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
  /** Null where there is no answer. */
  gates: Gates | null;
  flags: StoredFlag[];
  leaks: Leak[];
}

/** `scores/N/LABEL.score.json`: a person's score for one answer. */
export interface AnswerScore {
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
  flags: (StoredFlag & { label: string })[];
  citations: Record<"opens" | "supportsExcerpt" | "dateAgrees", { yes: number; no: number; unknown: number }>;
  /**
   * What the web added to the question that was asked with it and without. Null if either has no answer, or no
   * web search worked.
   */
  lift: { question: string; useful: number; usefulness: number; usefulOnlyWithWeb: string[] } | null;
  warnings: string[];
}
