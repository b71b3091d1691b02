import type { Leak } from "../search/redaction.ts";
import type {
  AnswerScore,
  Capture,
  Gates,
  LiveSummary,
  SealedQuestions,
  SummaryRow,
  Targets,
} from "./format.ts";
import { normalName, whySame } from "./market/companies.ts";
import type { Candidate } from "./market/format.ts";
import { warningText } from "./show/messages.ts";

const TOP = 10;

interface ScoredAnswer {
  capture: Capture;
  /** An observation with no answer has none. */
  score: AnswerScore | undefined;
}

/** A gate breach or a leak in any answer fails the run. Retries do not count towards the targets. */
export function summaryOf(
  { kind, subject, targets, warnings }: SealedQuestions,
  captures: readonly Capture[],
  scores: readonly AnswerScore[],
  leaksOnDisk: readonly Leak[],
): LiveSummary {
  const scored = captures.map((capture) => ({
    capture,
    score: scores.find(({ label }) => label === capture.label),
  }));
  const rows = scored.map((each) => rowOf(each, targets));
  const breaches = (gate: keyof Gates): string[] =>
    captures.flatMap(({ label, gates }) => gates?.[gate].map((breach) => `${label}: ${breach}`) ?? []);
  const gates = {
    duplicates: breaches("duplicates"),
    noEvidence: breaches("noEvidence"),
    urlsNotInLedger: breaches("urlsNotInLedger"),
    idsNotInLedger: breaches("idsNotInLedger"),
  };
  const leaks = [
    ...captures.flatMap(({ label, leaks }) =>
      leaks.map((leak) => ({ ...leak, place: `${label}: ${leak.place}` })),
    ),
    ...leaksOnDisk,
  ];
  const tally = (check: keyof LiveSummary["citations"]): LiveSummary["citations"]["opens"] => {
    const results = captures.flatMap(({ citations }) => citations.map((citation) => citation[check]));
    const howMany = (wanted: boolean | null): number => results.filter((result) => result === wanted).length;
    return { yes: howMany(true), no: howMany(false), unknown: howMany(null) };
  };
  const hasFailed = leaks.length > 0 || Object.values(gates).some(({ length }) => length > 0);
  const hasMissed = rows.some(({ retryOf, missed }) => retryOf === null && missed.length > 0);
  return {
    format: 1,
    kind,
    subject: subject.name,
    verdict: hasFailed ? "failed" : hasMissed ? "missed targets" : "passed",
    ...{ targets, rows, gates, leaks },
    flags: captures.flatMap(({ label, flags }) => flags.map((flag) => ({ label, ...flag }))),
    citations: {
      opens: tally("opens"),
      supportsExcerpt: tally("supportsExcerpt"),
      dateAgrees: tally("dateAgrees"),
    },
    lift: liftOf(scored),
    warnings: [
      ...warnings,
      ...captures.flatMap(({ label, citations }) =>
        citations
          .filter(({ supportsExcerpt }) => supportsExcerpt === false)
          .map(({ candidate, id }) => warningText({ code: "misquoted", label, candidate, id })),
      ),
    ],
  };
}

function rowOf({ capture, score }: ScoredAnswer, targets: Targets): SummaryRow {
  const { label, question, web, kind, retryOf, failure, spend } = capture;
  const candidates = capture.yield.candidatesAfterMerging;
  const row: SummaryRow = {
    label,
    role: question.control ? "control" : web || kind === "web off" ? "question" : "web off",
    ...{ retryOf, failure, candidates },
    usefulInTop10: score?.useful.filter((rank) => rank <= TOP).length ?? null,
    precision: score && candidates ? score.useful.length / candidates : null,
    usefulness: score?.usefulness ?? null,
    providerCalls: spend.audit.length,
    totalMs: spend.totalMs,
    costUsd: spend.costUsd,
    missed: [],
  };
  const hasTargets = row.role === "question" && score !== undefined;
  const isControl = row.role === "control" && score !== undefined;
  const misses = {
    "an answer": failure !== null,
    useful: hasTargets && (row.usefulInTop10 ?? 0) < targets.useful,
    precision: hasTargets && (row.precision ?? 0) < targets.precision,
    usefulness: hasTargets && score.usefulness < targets.usefulness,
    "provider calls": row.providerCalls > targets.providerCalls,
    "no candidates": isControl && candidates !== 0,
    // A zero is the control's right answer only where something was looked for.
    "a search": isControl && web && capture.yield.coverage.web !== "searched",
  };
  return { ...row, missed: Object.entries(misses).flatMap(([target, isMissed]) => (isMissed ? target : [])) };
}

function liftOf(scored: readonly ScoredAnswer[]): LiveSummary["lift"] {
  const [off, on] = scored.filter(({ capture }) => capture.question.lift && capture.retryOf === null);
  if (!off?.score || !on?.score || on.capture.yield.coverage.web !== "searched") return null;
  const known = off.capture.yield.candidates;
  // A record and a page seldom write a place alike, so here the name is enough.
  const isNew = (found: Candidate): boolean =>
    !known.some((each) => whySame(each, found) || normalName(each.name) === normalName(found.name));
  const useful = on.score.useful.flatMap((rank) => on.capture.yield.candidates[rank - 1] ?? []);
  return {
    question: on.capture.label,
    useful: useful.length - off.score.useful.length,
    usefulness: Number((on.score.usefulness - off.score.usefulness).toFixed(2)),
    usefulOnlyWithWeb: useful.filter(isNew).map(({ name }) => name),
  };
}
