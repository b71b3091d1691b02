import { findMode } from "../record/formats/mode.ts";
import type { LogGap } from "../record/log-reader.ts";
import type { Evidence } from "./evidence.ts";
import { LONGEST_HISTORY } from "./history.ts";
import { type ArmTally, ranked, total } from "./log-tally.ts";
import type { TrialRow } from "./score-trial.ts";
import { isFromAnotherTime } from "./wall-time.ts";

const NOTICEABLE_WAIT_MS = 5000;

/** What a reader must know before trusting a trial's row. `show/score-warnings.ts` words each code. */
type Caveat =
  | LogGap
  | { code: "files_unused" }
  | { code: "restarted"; starts: number }
  | { code: "unknown_mode"; mode: string }
  | { code: "docs_changed" }
  | { code: "maybe_filtered" }
  | { code: "environment_faults"; faults: number; byReason: [reason: string, times: number][] }
  | { code: "unresolved_links"; requests: number }
  | { code: "unclear_requests"; requests: number }
  | { code: "upstream_named" }
  | { code: "too_long_to_follow"; limit: number }
  /** A transcript's reader says what it met, and names the file. */
  | { code: "transcript"; text: string }
  | { code: "contaminated" }
  | { code: "different_times" }
  | { code: "unplaced_errors"; errors: number }
  | { code: "several_prompts"; prompts: number }
  | { code: "waited"; waitingMs: number }
  | { code: "acp_tokens" }
  | { code: "clock_from_first_request" }
  | { code: "clock_stopped_unpassed" }
  | { code: "clock_stopped_early" }
  | { code: "review_of_other_outcomes" }
  | { code: "review_of_other_failures"; failures: number };

/** A caveat with the log or transcript that it is about. */
export type TrialWarning = Caveat & { subject: string };

export interface MixedAccess {
  code: "mixed_access";
  ways: string[];
}

export type ScoreWarning = TrialWarning | MixedAccess | { code: "mixed_clocks" };

/** `false` stands for a caveat that does not apply. */
export function about(subject: string, caveats: readonly (Caveat | false)[]): TrialWarning[] {
  return caveats.flatMap((caveat) => (caveat ? { ...caveat, subject } : []));
}

/** `hasFiles` says whether the trial has more than its log, so that blame would be expected of it. */
export function logWarnings(tally: ArmTally, hasFiles: boolean): (Caveat | false)[] {
  const { starts, mode, faults, unresolved, unclear } = tally;
  return [
    starts > 1 && { code: "restarted", starts },
    mode !== null && !findMode(mode) && { code: "unknown_mode", mode },
    tally.docsDigests.size > 1 && { code: "docs_changed" },
    starts === 0 && tally.paths.size === 0 && { code: "maybe_filtered" },
    faults.size > 0 && { code: "environment_faults", faults: total(faults), byReason: ranked(faults) },
    unresolved.size > 0 && { code: "unresolved_links", requests: total(unresolved) },
    unclear > 0 && { code: "unclear_requests", requests: unclear },
    tally.upstreamNamed && { code: "upstream_named" },
    tally.events === null &&
      (hasFiles || tally.api.errors > 0) && { code: "too_long_to_follow", limit: LONGEST_HISTORY },
  ];
}

/** All of a trial's warnings: those from reading it, then those that show once it is scored. */
export function trialWarningsOf(evidence: Evidence, row: TrialRow, unplacedErrors: number): TrialWarning[] {
  const caveats = about(evidence.name, [
    evidence.contaminated === true && { code: "contaminated" },
    ...transcriptCaveats(evidence, row, unplacedErrors),
    ...clockCaveats(evidence, row),
    ...reviewCaveats(evidence, row),
  ]);
  return [...evidence.warnings, ...caveats];
}

function transcriptCaveats(evidence: Evidence, row: TrialRow, errors: number): (Caveat | false)[] {
  const { transcript } = evidence;
  if (!transcript) return [];
  const [prompts, waitingMs] = [transcript.prompts ?? 0, transcript.waitingMs];
  return [
    isFromAnotherTime(evidence) && { code: "different_times" },
    row.iterations !== null && errors > 0 && { code: "unplaced_errors", errors },
    prompts > 1 && { code: "several_prompts", prompts },
    waitingMs >= NOTICEABLE_WAIT_MS && { code: "waited", waitingMs },
    row.tokens !== null && transcript.files.every(({ format }) => format === "acp") && { code: "acp_tokens" },
  ];
}

function clockCaveats({ transcript, review }: Evidence, { time, completion }: TrialRow): (Caveat | false)[] {
  if (typeof time?.confirmedMs !== "number") return [];
  return [
    typeof transcript?.startedAt !== "number" && { code: "clock_from_first_request" },
    (completion === null || completion.passed < completion.of) && { code: "clock_stopped_unpassed" },
    (review?.clockStoppedAt ?? 0) < (transcript?.endedAt ?? 0) && { code: "clock_stopped_early" },
  ];
}

function reviewCaveats({ review }: Evidence, row: TrialRow): (Caveat | false)[] {
  if (!review) return [];
  const known = new Set([...row.iterationList, ...row.uncountedFailures].map(({ id }) => id));
  const unknown = Object.entries(review.causes).filter(
    ([id, { ruling }]) => ruling !== null && !known.has(id),
  );
  const marksOutcomes = Object.values(review.outcomes).some(({ status }) => status);
  return [
    row.completion === null && marksOutcomes && { code: "review_of_other_outcomes" },
    unknown.length > 0 && { code: "review_of_other_failures", failures: unknown.length },
  ];
}

/** What makes these rows hard to compare with each other. */
export function warningsAcross(rows: readonly TrialRow[]): ScoreWarning[] {
  const warnings: ScoreWarning[] = mixedAccess([...new Set(rows.flatMap(({ access }) => access ?? []))]);
  if (new Set(rows.flatMap(({ sources }) => sources.time ?? [])).size > 1)
    warnings.push({ code: "mixed_clocks" });
  return warnings;
}

/** `ways` are the trials' `access`, each once. */
export function mixedAccess(ways: string[]): MixedAccess[] {
  return ways.length > 1 || ways.includes("mixed") ? [{ code: "mixed_access", ways }] : [];
}
