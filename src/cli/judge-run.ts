import { existsSync } from "node:fs";
import { join } from "node:path";
import { isInResults, scoreAttempt } from "../findings/score-attempt.ts";
import { debriefCharge } from "../record/debrief-file.ts";
import type { RecordedAttempt, RecordedRun } from "../record/runs/read-runs.ts";
import { SET_ASIDE } from "../record/trial-paths.ts";
import { type Judged, judge, type ScoredTrial, type UnreadLog } from "../score/experiment/judge.ts";
import type { JudgedRun } from "../score/experiment/run.ts";
import { attemptWarnings } from "../score/experiment/warnings.ts";
import { codeOf, PdeskError } from "../system/error.ts";

/** For `report` and `compare`. It reads one trial at a time and keeps only its score, so that a large run fits in memory. */
export async function judgeRun({ rows, warnings, ...header }: RecordedRun): Promise<JudgedRun> {
  const attempts: Judged[] = [];
  for (const recorded of rows) {
    const { attempt: row, arm, folder, harborReason, transcripts } = recorded;
    const judged = judge(row, arm, await readTrial(recorded));
    const debrief = row.trial !== undefined && isInResults(folder, row.trial) && debriefCharge(folder, row);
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
    path !== undefined && isInResults(folder, path) && existsSync(join(folder, path))
      ? join(folder, path)
      : undefined;
  const found = own(trial);
  // Any other attempt whose log was not scored has one that cannot be read.
  return found === undefined ? undefined : { folder: found, log: status === "void" ? own(log) : undefined };
}

async function readTrial(recorded: RecordedAttempt): Promise<ScoredTrial | UnreadLog | undefined> {
  try {
    return (await scoreAttempt(recorded)).trial;
  } catch (error) {
    if (error instanceof PdeskError) return { code: "damaged", error: error.message };
    if (codeOf(error) === undefined) throw error;
    return { code: "missing" };
  }
}
