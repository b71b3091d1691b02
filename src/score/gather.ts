import { existsSync } from "node:fs";
import { basename } from "node:path";
import type { CheckResult } from "../record/formats/check.ts";
import type { Coverage } from "../record/formats/coverage.ts";
import type { Review } from "../record/formats/review.ts";
import type { LogFigures } from "../record/formats/score.ts";
import type { Transcript } from "../record/formats/transcript.ts";
import { readLog } from "../record/log-reader.ts";
import type { LogSource } from "../record/log-sources.ts";
import { usageError } from "../system/error.ts";
import { grouped } from "../system/text/plural.ts";
import { figuresOf } from "./arm-tally.ts";
import { caveats } from "./caveats.ts";
import { historyOf, LONGEST_HISTORY, type Moment } from "./history.ts";
import type { Step } from "./iterations/step.ts";
import { splitByArm } from "./split-by-arm.ts";

/** All that was recorded of one trial, read once. Scoring it touches no file. */
export interface Evidence {
  /** For messages. */
  name: string;
  trial: string;
  /** Where its files are. */
  folder?: string;
  /** Its agent saw what could have given the answer away. */
  contaminated?: boolean;
  log: LogFigures;
  /** Null without a log, or with one too long to follow. */
  history: Moment[] | null;
  transcript?: Transcript<Step>;
  coverage?: Coverage;
  /** The pages that its arm does not serve. */
  withheld?: readonly string[];
  check?: CheckResult;
  review?: Review;
  warnings: string[];
}

const NO_LOG: LogFigures = {
  arm: null,
  mode: null,
  docs: null,
  incomplete: false,
  access: null,
  api: null,
  environmentFaults: null,
  unresolvedLinks: [],
  runtime: null,
};

export async function gatherEvidence(
  sources: readonly LogSource[],
  transcripts: readonly string[],
): Promise<Evidence[]> {
  const [first] = transcripts;
  if (first !== undefined && sources.length > 1) throw oneRowOnly(`${sources.length} logs were given`);
  if (first !== undefined && sources.length === 0) {
    const trial = basename(first).replace(/\.(jsonl?|ndjson)$/i, "");
    return [
      await beyondTheLog(
        { name: first, trial, log: NO_LOG, history: null, warnings: [] },
        undefined,
        transcripts,
      ),
    ];
  }

  const gathered: Evidence[] = [];
  for (const { name, trial, folder, chunks } of sources) {
    const { tallies, add } = splitByArm(name);
    const health = await readLog(name, chunks, add);
    const single = tallies.length === 1;
    if (first !== undefined && !single) throw oneRowOnly(`${name} holds ${tallies.length} modes`);
    const trialFolder = folder !== undefined && existsSync(folder) ? folder : undefined;
    if (trialFolder && !single)
      health.warnings.push(
        `${name}: it holds several modes, so its trial's files fit no one row and are not used.`,
      );
    for (const [index, tally] of tallies.entries()) {
      const subject = single ? name : `${name} (${tally.arm})`;
      const notes = caveats(tally);
      if (tally.events === null && (trialFolder || first !== undefined || tally.api.errors > 0)) {
        notes.push(
          `over ${grouped(LONGEST_HISTORY)} requests are too many to follow, so there is no blame or timeline.`,
        );
      }
      const evidence: Evidence = {
        name: subject,
        trial,
        folder: trialFolder,
        log: figuresOf(tally, health.incomplete),
        history: tally.events && historyOf(tally.events),
        warnings: [...(index === 0 ? health.warnings : []), ...notes.map((note) => `${subject}: ${note}`)],
      };
      gathered.push(single ? await beyondTheLog(evidence, trialFolder, transcripts) : evidence);
    }
  }
  return gathered;
}

/** The readers of everything else load only when there is something for them. */
async function beyondTheLog(
  evidence: Evidence,
  folder: string | undefined,
  transcripts: readonly string[],
): Promise<Evidence> {
  if (folder === undefined && transcripts.length === 0) return evidence;
  return (await import("./trial-files.ts")).withTrialFiles(evidence, folder, transcripts);
}

function oneRowOnly(problem: string): Error {
  const remedy = "Copy each transcript into its trial's folder, NAME.trial, and leave out the flag.";
  return usageError("transcript_of_which", `--transcript belongs to one row, and ${problem}.`, remedy);
}
