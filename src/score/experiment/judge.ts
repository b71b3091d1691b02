import type { Attempt, AttemptStatus } from "../../record/formats/attempt.ts";
import type { CheckResult, VerdictStatus } from "../../record/formats/check.ts";
import type { Charge } from "../../record/formats/money.ts";
import type { Completion } from "../../record/formats/score.ts";
import type { HarborReason } from "../../record/harbor/verdict.ts";
import { completionOf } from "../completion.ts";
import type { Evidence } from "../evidence.ts";
import type { TrialScore } from "../score-trial.ts";
import type { TrialWarning } from "../warnings.ts";

/** Why the log that a row names could not be scored. `error` is the message of the reader's error. */
export type UnreadLog =
  { code: "outside" | "not_a_file" | "several_modes" | "missing" } | { code: "damaged"; error: string };

/** An attempt's trial, scored from its files as they are today. */
export interface ScoredTrial {
  log: string;
  score: TrialScore;
  check?: CheckResult;
  hasDocs: boolean;
}

/** What a reader must know of one attempt. */
export type AttemptNote =
  | { code: "unread"; why: UnreadLog }
  | { code: "contradicted"; status: AttemptStatus; latest: VerdictStatus }
  | { code: "beyond_review"; check: string }
  | { code: "trial"; log: string; warning: TrialWarning };

/** An attempt with what its trial's files say today. */
export interface Judged {
  row: Attempt;
  arm: string;
  /** The row's, unless a person has reviewed the trial or it is contaminated. */
  status: AttemptStatus;
  /** Of a contaminated attempt, which counts as undetermined: the status that it would otherwise have. */
  contaminated?: VerdictStatus;
  reviewed: boolean;
  /** Absent for a void, a corpus attempt, or a trial whose files cannot be read. */
  score?: TrialScore;
  /** Only of a trial that `score` was given, whose log may be a pipe that cannot be read again. */
  evidence?: Evidence;
  /** The path to give `pdesk review`. */
  log?: string;
  /** The files of an attempt that has no score, such as a void or a corpus's. */
  stored?: { folder: string; log?: string };
  /** Where they are not in its trial's folder, as in a job of Harbor's. */
  transcripts?: readonly string[];
  /** Whether the sandbox had docs to serve. Without any, no fetches is no finding. */
  hasDocs: boolean;
  notes: AttemptNote[];
  /** What its debrief took, if it had one. Only the run's total counts that. */
  debrief?: Charge;
  /** Why a trial of Harbor's is void or undetermined. Other rows store that as `reason`. */
  harborReason?: HarborReason;
}

/** How a report names an attempt's trial. Only a trial of a suite has a `task`. */
export function trialName(arm: string, task: string | undefined, attempt: number): string {
  return `${arm}${task === undefined ? "" : ` ${task}`} #${attempt}`;
}

export function labelOf({ row }: Judged): string {
  return `${row.task} #${row.attempt}`;
}

/** An attempt's row stands, unless its trial has been reviewed since. A void, or a row with no log, has no `trial`. */
export function judge(row: Attempt, arm: string, trial?: ScoredTrial | UnreadLog): Judged {
  if (trial && "score" in trial) return withDoubts(judgeByTrial(row, arm, trial));
  const notes: AttemptNote[] = trial ? [{ code: "unread", why: trial }] : [];
  return withDoubts({ row, arm, status: row.status, reviewed: false, hasDocs: false, notes });
}

function judgeByTrial(row: Attempt, arm: string, { log, score, check, hasDocs }: ScoredTrial): Judged {
  const { completion, sources } = score.row;
  // An agent that works until time runs out has failed, whatever its app can do.
  const reviewed =
    !(row.timedOut && row.status === "fail") && (sources.completion?.includes("review") ?? false);
  const latest = completion && verdictOf(completion);
  const notes = score.warnings
    .filter((warning) => !isDueToRepairs(warning, row))
    .map((warning): AttemptNote => ({ code: "trial", log, warning }));
  // A fail may have causes that no outcome shows, such as the time limit or the app's own build.
  if (!reviewed && !row.contamination?.length && row.status !== "fail" && latest && latest !== row.status)
    notes.push({ code: "contradicted", status: row.status, latest });
  if (reviewed && latest === "pass") notes.push(...beyondReview(row, check));
  return { row, arm, status: reviewed && latest ? latest : row.status, reviewed, score, log, hasDocs, notes };
}

/** Each repair starts the server again and sends the agent a message, which the report shows as repairs. */
function isDueToRepairs(warning: TrialWarning, { repairs }: Attempt): boolean {
  const rounds = (repairs?.rounds ?? 0) + 1;
  return (
    (warning.code === "restarted" && warning.starts === rounds) ||
    (warning.code === "several_prompts" && warning.prompts === rounds)
  );
}

/** The runner may fail an attempt on grounds that are no outcome, which a reviewer is never asked about. */
function beyondReview({ checks = [] }: Attempt, graded: CheckResult | undefined): AttemptNote[] {
  return checks
    .filter(({ name, status }) => status === "fail" && !graded?.checks.some((check) => check.name === name))
    .map(({ name }) => ({ code: "beyond_review", check: name }));
}

export function verdictOf({ passed, undetermined, of }: Completion): VerdictStatus {
  if (passed + undetermined < of) return "fail";
  return undetermined > 0 ? "undetermined" : "pass";
}

/**
 * An attempt with only what may be concluded from it. A contaminated one might have gone either way without what it
 * saw, so all of it is undetermined; dropping it would bias the rate. What failed in an undetermined one is in doubt too.
 */
function withDoubts(attempt: Judged): Judged {
  const { row, status, score } = attempt;
  // Discovery enters no rate, and words its own contamination.
  if (status === "void" || row.discovery) return attempt;
  const isContaminated = (row.contamination?.length ?? 0) > 0;
  if (!isContaminated && status !== "undetermined") return attempt;

  const doubted = (verdict: VerdictStatus): VerdictStatus =>
    isContaminated || verdict === "fail" ? "undetermined" : verdict;
  const inDoubt = <Item extends { status: VerdictStatus }>(item: Item): Item => ({
    ...item,
    status: doubted(item.status),
  });
  const outcomes = score?.row.completion?.outcomes ?? [];
  const failed = new Set(outcomes.flatMap((outcome) => (outcome.status === "fail" ? outcome.id : [])));
  const blamed = isContaminated
    ? []
    : (score?.blamed.filter(({ outcome }) => outcome === null || !failed.has(outcome)) ?? []);
  const open = {
    ...attempt,
    row: { ...row, checks: row.checks?.map(inDoubt) },
    score: score && {
      ...{ ...score, blamed, ...(isContaminated && { found: [], pages: new Map() }) },
      row: {
        ...score.row,
        completion: completionOf(outcomes.map(inDoubt)).completion,
      },
    },
  };
  if (!isContaminated) return open;
  const repairs = row.repairs && { ...row.repairs, firstPass: doubted("pass"), final: doubted("pass") };
  return {
    ...open,
    row: { ...open.row, repairs },
    status: "undetermined",
    reviewed: false,
    contaminated: status,
  };
}
