import { dollars, NOT_AVAILABLE } from "../../../show/score-cells.ts";
import type { Section } from "../../../show/section.ts";
import { sectionForTerminal } from "../../../show/terminal.ts";
import { duration } from "../../../system/text/duration.ts";
import { count } from "../../../system/text/plural.ts";
import type { Leak } from "../../search/redaction.ts";
import type { Capture, CitationCheck, Gates, RunKind, StoredFlag } from "../format.ts";
import { type Candidate, relevanceOf } from "../market/format.ts";

export const KIND_LINES: Record<RunKind, string> = {
  live: "Live run: the search provider itself answered.",
  hermetic: "Hermetic run: a stand-in answered the searches, so this says nothing of the live provider.",
  "web off": "Run with the web off: only your own records were searched.",
};

export const GATE_NAMES: Record<keyof Gates, string> = {
  duplicates: "Surviving duplicates",
  noEvidence: "Candidates with no resolvable evidence",
  urlsNotInLedger: "URLs not in the ledger",
  idsNotInLedger: "Evidence ids not in the ledger",
};

const FLAG_NAMES: Record<StoredFlag["kind"], string> = {
  one_origin: "Confident on one origin",
  inference_as_fact: "Inference as fact",
  empty_market: "Zero as an empty market",
  control_candidate: "Candidate for the control",
  outside_tools: "Outside its tools",
};

export const flagLine = ({ kind, detail }: StoredFlag): string => `${FLAG_NAMES[kind]}: ${detail}`;
export const leakLine = ({ kind, place }: Leak): string => `A ${kind} in ${place}`;
export const timeCell = (ms: number | null): string => (ms === null ? NOT_AVAILABLE : duration(ms));

export function breachLines(gates: Gates | null): string[] {
  return Object.entries(GATE_NAMES).flatMap(([gate, name]) =>
    (gates?.[gate as keyof Gates] ?? []).map((breach) => `${name}: ${breach}`),
  );
}

/** The sections that have something to say. */
export function sectionsText(sections: Section[]): string {
  return sections
    .filter(({ table, items, notes }) => table || items?.length || notes?.length)
    .map(sectionForTerminal)
    .join("\n\n");
}

/** One answer, as the person who scores it sees it. The reflection is left in its file. */
export function answerText(capture: Capture): string {
  const { label, kind, question, web, retryOf, plan, spend, words, citations } = capture;
  const { candidates, coverage } = capture.yield;
  const marks = [
    question.control && "the control",
    !web && "web off",
    retryOf && `a retry of ${retryOf}`,
  ].filter(Boolean);
  const cost = dollars(spend.costUsd);
  return sectionsText([
    {
      title: marks.length > 0 ? `${label} (${marks.join(", ")})` : label,
      notes: [...question.ask.trim().split("\n"), KIND_LINES[kind]],
    },
    { title: "Answer", notes: words.answer?.trim().split("\n") },
    {
      title: "Candidates",
      items: candidates.map((each, index) =>
        candidateLines(
          each,
          index + 1,
          citations.filter(({ candidate }) => candidate === index + 1),
        ),
      ),
      notes: candidates.length === 0 ? ["None."] : [],
    },
    {
      title: "Searched",
      notes: [
        ...plan.kept.map((query) => `"${query}"`),
        ...(plan.dropped ?? []).map(({ query, reason }) => `Dropped "${query}": ${reason}`),
        coverage.statement,
        `${count(spend.audit.length, "provider call")}, ${timeCell(spend.totalMs)} in all${cost ? `, ${cost}` : ""}.`,
      ],
    },
    { title: "Gates breached", notes: breachLines(capture.gates) },
    { title: "Leaks", notes: capture.leaks.map(leakLine) },
    { title: "Flags", notes: capture.flags.map(flagLine) },
    { title: "Warnings", notes: words.warnings },
  ]);
}

function candidateLines(candidate: Candidate, rank: number, checks: CitationCheck[]): string[] {
  const { name, geography, status, statusReason, claim, merged, evidence } = candidate;
  const relevance = relevanceOf(candidate);
  return [
    `${rank}. ${name}${geography ? `, ${geography}` : ""}: ${status}${statusReason ? ` (${statusReason})` : ""}`,
    claim,
    ...(relevance.text ? [`${relevance.isMarked ? "Inference" : "Relevance"}: ${relevance.text}`] : []),
    ...(merged ?? []).map((each) => `Merged with ${each.name}: ${each.reason}`),
    ...checks.map(
      (check, index) =>
        `${evidence[index]?.stance === "contradicts" ? "Against: " : ""}${citationLine(check)}`,
    ),
  ];
}

function citationLine({ id, url, opens, supportsExcerpt, dateAgrees, notes }: CitationCheck): string {
  const results = [
    opens && "opens",
    supportsExcerpt !== null && (supportsExcerpt ? "supports the excerpt" : "does NOT support the excerpt"),
    dateAgrees && "date agrees",
    ...notes,
  ];
  return `${url ?? id}: ${results.filter(Boolean).join("; ")}`;
}
