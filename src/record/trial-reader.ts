import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { usageError } from "../system/error.ts";
import type { CheckResult } from "./formats/check.ts";
import type { Coverage } from "./formats/coverage.ts";
import type { Debrief } from "./formats/debrief.ts";
import type { DocsCopy } from "./formats/docs-text.ts";
import type { ReadEvent } from "./formats/events.ts";
import type { Review } from "./formats/review.ts";
import type { ToolCall, Transcript } from "./formats/transcript.ts";
import { type LogGap, readLog } from "./log-reader.ts";
import { logSources } from "./log-sources.ts";
import type { Manifest } from "./manifest.ts";
import { TRIAL_FILES } from "./trial-paths.ts";

/** The small files of a trial's folder. */
export interface StoredFiles {
  manifest?: Manifest;
  coverage?: Coverage;
  check?: CheckResult;
  /** The agent left its starter as it found it. */
  isUnchanged?: boolean;
  review?: Review;
  docs?: DocsCopy;
  debrief?: Debrief;
  /** The end of the plain text that the agent printed in each round. With no transcript, it stands for `lastMessages`. */
  printed?: string[];
}

/** Reads one trial on request. Scoring is handed one of these, and so never opens a file itself. */
export interface TrialReader {
  /** For messages. */
  name: string;
  /** For the row. */
  trial: string;
  /** Only where it exists. */
  folder?: string;
  /** Whether the user named transcripts, which then take the place of the trial's own. */
  transcriptsNamed: boolean;
  /** Streams the log's events. Absent for a transcript that stands alone. */
  log?(onEvent: (event: ReadEvent) => void): Promise<LogGap[]>;
  files(): Promise<StoredFiles>;
  /** Holds only what `keep` returns for each call. */
  transcript<Kept>(keep: (call: ToolCall) => Kept): Promise<Transcript<Kept> | undefined>;
  /** How many of these the transcript holds anywhere, its prompts included. */
  phrasesInTranscript(phrases: readonly string[]): Promise<number>;
}

/** A reader for each log, or one for the transcripts where there is no log. */
export function trialReaders(logs: readonly string[], transcripts: readonly string[]): TrialReader[] {
  const sources = logSources(logs);
  const [first] = transcripts;
  if (first !== undefined && sources.length > 1) throw oneRowOnly(`${sources.length} logs were given`);
  if (first !== undefined && sources.length === 0) {
    const trial = basename(first).replace(/\.(jsonl?|ndjson)$/i, "");
    return [{ name: first, trial, ...besideTheLog(undefined, transcripts) }];
  }
  return sources.map(({ name, trial, folder, chunks }) => ({
    name,
    trial,
    log: (onEvent) => readLog(name, chunks, onEvent),
    ...besideTheLog(folder !== undefined && existsSync(folder) ? folder : undefined, transcripts),
  }));
}

export function oneRowOnly(problem: string): Error {
  const remedy = "Copy each transcript into its trial's folder, NAME.trial, and leave out the flag.";
  return usageError("transcript_of_which", `--transcript belongs to one row, and ${problem}.`, remedy);
}

/** These readers load only when there is something for them, which keeps a bare log quick to score. */
function besideTheLog(
  folder: string | undefined,
  named: readonly string[],
): Omit<TrialReader, "name" | "trial" | "log"> {
  const transcriptPaths = async (): Promise<readonly string[]> =>
    named.length > 0 || folder === undefined
      ? named
      : (await import("./transcripts/files.ts")).transcriptsIn(folder);
  return {
    folder,
    transcriptsNamed: named.length > 0,
    files: async () => (folder === undefined ? {} : storedIn(folder)),
    async transcript(keep) {
      const paths = await transcriptPaths();
      if (paths.length === 0) return undefined;
      return (await import("./transcripts/read.ts")).readTranscript(paths, keep);
    },
    phrasesInTranscript: async (phrases) =>
      (await import("./transcripts/files.ts")).phrasesIn(await transcriptPaths(), phrases),
  };
}

async function storedIn(folder: string): Promise<StoredFiles> {
  const hasDocs = [TRIAL_FILES.docs, TRIAL_FILES.describedApi].some((name) => existsSync(join(folder, name)));
  const { isStarterUnchanged, latestCheck } = await import("./check-results.ts");
  return {
    docs: hasDocs ? (await import("./docs-copy.ts")).readDocsCopy(folder) : undefined,
    manifest: (await import("./manifest.ts")).readManifest(folder),
    coverage: (await import("./coverage-file.ts")).readCoverage(folder),
    check: latestCheck(folder),
    isUnchanged: isStarterUnchanged(folder),
    review: (await import("./review-file.ts")).readReview(folder),
    debrief: (await import("./debrief-file.ts")).readDebrief(folder),
    printed: (await import("./printed-text.ts")).printedEnds(folder),
  };
}
