import { pagesToFix } from "../findings/ranking.ts";
import type { Scored } from "../record/formats/score.ts";
import type { LogSource } from "../record/log-sources.ts";
import { accessWarnings } from "./caveats.ts";
import { type Evidence, gatherEvidence } from "./gather.ts";
import { scoreTrial } from "./score-trial.ts";
import { timelineOf } from "./timeline.ts";

/** One row for each arm of each log. With transcripts, one row: of the one log, or of them alone. */
export async function scoreLogs(
  sources: readonly LogSource[],
  transcripts: readonly string[] = [],
): Promise<Scored> {
  const trials = await gatherEvidence(sources, transcripts);
  const folders = trials.flatMap(({ folder }) => folder ?? []);
  if (folders.length === 0) return scoreEvidence(trials);
  const tainted = (await import("../record/runs/contaminated-trials.ts")).contaminatedTrials(folders);
  return scoreEvidence(trials.map((trial) => ({ ...trial, contaminated: tainted.has(trial.folder ?? "") })));
}

export function scoreEvidence(trials: readonly Evidence[]): Scored {
  const scores = trials.map(scoreTrial);
  const rows = scores.map(({ row }) => row);
  const warnings = scores.flatMap((score) => score.warnings);
  warnings.push(...accessWarnings([...new Set(rows.flatMap(({ access }) => access ?? []))]));
  if (new Set(rows.flatMap(({ sources }) => sources.time ?? [])).size > 1) {
    warnings.push("Only some trials were timed to a confirmed app. Compare the agents' own spans instead.");
  }
  return {
    result: { format: 1, warnings, rows, pagesToFix: pagesToFix(scores) },
    timelines: () => rows.map((row, index) => timelineOf(trials[index]?.history ?? [], row)),
  };
}
