import { existsSync, statSync } from "node:fs";
import { isAbsolute, join, normalize } from "node:path";
import { readEvidence, scoreAndBlame } from "../findings/score-trials.ts";
import { debriefCharge } from "../record/debrief-file.ts";
import { readManifest } from "../record/manifest.ts";
import type { RecordedAttempt, RecordedRun } from "../record/runs/read-runs.ts";
import { SET_ASIDE, trialFolderOf } from "../record/trial-paths.ts";
import {
  type Judged,
  judge,
  type ScoredTrial,
  trialName,
  type UnreadLog,
} from "../score/experiment/judge.ts";
import type { JudgedRun } from "../score/experiment/run.ts";
import { attemptWarnings } from "../score/experiment/warnings.ts";
import { codeOf, PdeskError } from "../system/error.ts";

/** The digest of no pages, which a sandbox with no docs to serve records. */
const NO_DOCS = Bun.SHA256.hash("", "hex");

/** For `report` and `compare`. It reads one trial at a time and keeps only its score, so that a large run fits in memory. */
export async function judgeRun({ rows, warnings, ...header }: RecordedRun): Promise<JudgedRun> {
  const attempts: Judged[] = [];
  for (const recorded of rows) {
    const { attempt: row, arm, harborReason, transcripts } = recorded;
    const trial =
      row.log === undefined || row.status === "void" ? undefined : await scoreLog(row.log, recorded);
    const judged = judge(row, arm, trial);
    const debrief = isInside(row.trial ?? "") ? debriefCharge(recorded.folder, row) : undefined;
    attempts.push({
      ...judged,
      ...(!judged.score && { stored: storedOf(recorded) }),
      ...(transcripts && { transcripts }),
      ...(harborReason && { harborReason }),
      ...(debrief && { debrief }),
    });
  }
  const hasSetAside = [...new Set(rows.map(({ folder }) => folder))].some((folder) =>
    existsSync(join(folder, SET_ASIDE)),
  );
  return {
    ...header,
    attempts,
    hasSetAside,
    warnings: [...warnings, ...attemptWarnings(header.experiment, attempts)],
  };
}

function storedOf({ attempt: { trial, log, status }, folder }: RecordedAttempt): Judged["stored"] {
  const own = (path: string | undefined): string | undefined =>
    path !== undefined && isInside(path) && existsSync(join(folder, path)) ? join(folder, path) : undefined;
  const found = own(trial);
  // Any other attempt whose log was not scored has one that cannot be read.
  return found === undefined ? undefined : { folder: found, log: status === "void" ? own(log) : undefined };
}

function isInside(path: string): boolean {
  return !isAbsolute(path) && normalize(path).split(/[/\\]/)[0] !== "..";
}

async function scoreLog(
  path: string,
  { attempt, arm, folder, transcripts }: RecordedAttempt,
): Promise<ScoredTrial | UnreadLog> {
  if (!isInside(path)) return { code: "outside" };
  const log = join(folder, path);
  try {
    if (!statSync(log).isFile()) return { code: "not_a_file" };
    const [evidence, another] = await readEvidence([log], transcripts);
    if (!evidence || another) return { code: "several_modes" };
    const score = scoreAndBlame({
      ...evidence,
      trial: trialName(arm, evidence.coverage?.task, attempt.attempt),
    });
    const hasDocs = readManifest(trialFolderOf(log))?.docsDigest !== NO_DOCS;
    return { log, score, check: evidence.check, hasDocs };
  } catch (error) {
    if (error instanceof PdeskError) return { code: "damaged", error: error.message };
    if (codeOf(error) === undefined) throw error;
    return { code: "missing" };
  }
}
