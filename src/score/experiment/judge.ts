import { statSync } from "node:fs";
import { isAbsolute, join, normalize } from "node:path";
import { readEvidence, scoreAndBlame } from "../../findings/score-trials.ts";
import type { Attempt, AttemptStatus } from "../../record/formats/attempt.ts";
import type { CheckResult, Verdict } from "../../record/formats/check.ts";
import type { Completion } from "../../record/formats/score.ts";
import { readManifest } from "../../record/manifest.ts";
import { trialFolderOf } from "../../record/trial-paths.ts";
import { trialWarningText } from "../../show/score-warnings.ts";
import { codeOf, PdeskError } from "../../system/error.ts";
import type { TrialScore } from "../score-trial.ts";

/** The digest of no pages, as in the team room. */
const NO_DOCS = Bun.SHA256.hash("", "hex");

/** An attempt with what its trial's files say today. */
export interface Judged {
  row: Attempt;
  arm: string;
  /** The row's, unless a person has reviewed the trial or it is contaminated. */
  status: AttemptStatus;
  /** Of a contaminated attempt, which counts as undetermined: the status that it would otherwise have. */
  contaminated?: Verdict;
  reviewed: boolean;
  /** Absent for a void, a corpus attempt, or a trial whose files cannot be read. */
  score?: TrialScore;
  /** The path to give `pdesk review`. */
  log?: string;
  /** Whether the sandbox had docs to serve. Without any, no fetches is no finding. */
  hasDocs: boolean;
  notes: string[];
}

export function labelOf({ row }: Judged): string {
  return `${row.task} #${row.attempt}`;
}

export async function judge(
  row: Attempt,
  arm: string,
  folder: string,
  transcripts: readonly string[] = [],
): Promise<Judged> {
  const asWritten: Judged = { row, arm, status: row.status, reviewed: false, hasDocs: false, notes: [] };
  if (row.log === undefined || row.status === "void") return asWritten;
  const unread = (why: string): Judged => ({
    ...asWritten,
    notes: [`${why}, so only its row in the attempts file counts, and no review of it.`],
  });
  if (isAbsolute(row.log) || normalize(row.log).split(/[/\\]/)[0] === "..")
    return unread("its log is outside the experiment's folder");
  const log = join(folder, row.log);
  try {
    if (!statSync(log).isFile()) return unread("its log is not a file");
    const [evidence, another] = await readEvidence([log], transcripts);
    if (!evidence || another) return unread("its log holds several modes");
    const score = scoreAndBlame({ ...evidence, trial: `${arm} #${row.attempt}` });
    const { completion, sources } = score.row;
    // An agent that works until time runs out has failed, whatever its app can do.
    const reviewed =
      !(row.timedOut && row.status === "fail") && (sources.completion?.includes("review") ?? false);
    const found = completion && verdictOf(completion);
    // A fail may have causes that no outcome shows, such as the time limit or the app's own build.
    const contradicted =
      !reviewed &&
      !row.contamination?.length &&
      row.status !== "fail" &&
      found !== null &&
      found !== row.status;
    const notes = notesOf(score, row, log);
    if (contradicted)
      notes.push(
        `it counts as ${row.status}, as when it was run, but its latest check says ${found}. A review would decide it.`,
      );
    if (reviewed && found === "pass") notes.push(...beyondReview(row, evidence.check));
    const hasDocs = readManifest(trialFolderOf(log))?.docsDigest !== NO_DOCS;
    return { row, arm, status: reviewed && found ? found : row.status, reviewed, score, log, hasDocs, notes };
  } catch (error) {
    if (error instanceof PdeskError) return unread(error.message.replace(/\.$/, ""));
    if (codeOf(error) === undefined) throw error;
    return unread("its log is missing or cannot be read");
  }
}

/** Without the trial's own path, so that a warning which many trials share is given once. */
function notesOf({ warnings }: TrialScore, { repairs }: Attempt, log: string): string[] {
  // Each repair starts the server again and sends the agent a message, which the report shows as repairs.
  const rounds = (repairs?.rounds ?? 0) + 1;
  return warnings
    .filter((warning) => !(warning.code === "restarted" && warning.starts === rounds))
    .filter((warning) => !(warning.code === "several_prompts" && warning.prompts === rounds))
    .map((warning) => trialWarningText(warning).replace(`${trialFolderOf(log)}/`, ""));
}

/** The runner may fail an attempt on grounds that are no outcome, which a reviewer is never asked about. */
function beyondReview({ checks = [] }: Attempt, graded: CheckResult | undefined): string[] {
  return checks
    .filter(({ name, status }) => status === "fail" && !graded?.checks.some((check) => check.name === name))
    .map(({ name }) => `a review made it a pass, though this had failed and is no outcome: ${name}.`);
}

function verdictOf({ passed, undetermined, of }: Completion): Verdict {
  if (passed + undetermined < of) return "fail";
  return undetermined > 0 ? "undetermined" : "pass";
}
