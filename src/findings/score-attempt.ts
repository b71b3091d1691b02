import { statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { RecordedAttempt } from "../record/runs/read-runs.ts";
import type { Evidence } from "../score/evidence.ts";
import { type ScoredTrial, trialName, type UnreadLog } from "../score/experiment/judge.ts";
import { isInside } from "../system/disk-paths.ts";
import { readEvidence, scoreAndBlame } from "./score-trials.ts";

/** The digest of no pages, which a sandbox with no docs to serve records. */
const NO_DOCS = Bun.SHA256.hash("", "hex");

/** The evidence is scored at once and let go, so it may hold this many characters of its transcript. */
const HELD_TEXT = 2_000_000;

/** Whether a path that a row gives stays within its results folder. */
export function isInResults(folder: string, path: string): boolean {
  return !isAbsolute(path) && isInside(folder, join(folder, path));
}

/** Scores the trial that a row names. A void, or a row with no log, has none. It throws for a missing or damaged file. */
export async function scoreAttempt({
  attempt: row,
  arm,
  folder,
  transcripts,
}: Pick<RecordedAttempt, "attempt" | "arm" | "folder" | "transcripts">): Promise<{
  trial?: ScoredTrial | UnreadLog;
  evidence?: Evidence;
}> {
  if (row.log === undefined || row.status === "void") return {};
  if (!isInResults(folder, row.log)) return { trial: { code: "outside" } };
  const log = join(folder, row.log);
  if (!statSync(log).isFile()) return { trial: { code: "not_a_file" } };
  const [evidence, another] = await readEvidence([log], transcripts, HELD_TEXT);
  if (!evidence || another) return { trial: { code: "several_modes" } };
  const score = scoreAndBlame({ ...evidence, trial: trialName(arm, evidence.coverage?.task, row.attempt) });
  return { evidence, trial: { log, score, check: evidence.check, hasDocs: evidence.docsDigest !== NO_DOCS } };
}
