import { realpathSync, type Stats, statSync } from "node:fs";
import { basename, join } from "node:path";
import { reasonOf, usageError } from "../../system/error.ts";
import { TRIAL_FILES } from "../trial-paths.ts";
import { atif } from "./atif/reader.ts";
import { referencesIn, resolveReference } from "./atif/references.ts";
import { companionFinder } from "./companions.ts";
import { filesIn, transcriptsAmong } from "./folder.ts";
import { checkLimit } from "./limits.ts";
import { recognise, type Source, unknownFormatError } from "./recognise.ts";
import { fileRows } from "./rows/file-rows.ts";

const OWN_FILES: string[] = Object.values(TRIAL_FILES);
const NAMED_LIKE_ONE =
  /^(?:(?:transcript|trajectory)s?(?:[-_]?\d+)?|(?:rollout|session)-\d{4}-.*)\.(?:jsonl?|ndjson)(?:\.gz|\.zst)?$/i;

/** The transcript of a trial. A file that is named like one is listed even if it is not, so that reading says why. */
export function transcriptsIn(trialFolder: string): string[] {
  const atTop = filesIn(trialFolder, false).filter(
    (file) => /\.(?:jsonl?|ndjson)(?:\.gz|\.zst)?$/i.test(file) && !OWN_FILES.includes(basename(file)),
  );
  const below = ["transcript", "transcripts"].flatMap((name) => filesIn(join(trialFolder, name), true));
  return [...atTop, ...below].filter(isMeantAsTranscript);
}

/** Every file that reading these paths takes in, each once. */
export function transcriptFiles(paths: readonly string[]): string[] {
  const sources = new Map(sourcesOf(paths).map((source) => [realpathSync(source.file), source]));
  for (const { file, format } of sources.values()) {
    if (format !== atif) continue;
    for (const row of fileRows(file)) {
      const named = "value" in row ? referencesIn(row.value) : [];
      for (const source of named.flatMap((reference) => referredSource(file, reference) ?? []))
        addOnce(sources, source);
    }
  }
  return [...sources.values()].map(({ file }) => file);
}

/** How many of the phrases stand in some text of these transcripts, whatever their format. */
export function phrasesIn(paths: readonly string[], phrases: readonly string[]): number {
  const unseen = new Set(phrases.map((phrase) => JSON.stringify(phrase).slice(1, -1)));
  for (const file of transcriptFiles(paths))
    for (const row of fileRows(file)) {
      const json = "value" in row ? JSON.stringify(row.value) : "";
      for (const phrase of unseen) if (json.includes(phrase)) unseen.delete(phrase);
      if (unseen.size === 0) return phrases.length;
    }
  return phrases.length - unseen.size;
}

export function referredSource(from: string, reference: string): Source | undefined {
  const file = resolveReference(from, reference);
  return file === undefined ? undefined : recognise(file);
}

/** The files named, those in the folders named, and their subagents' files. ATIF's references show only on reading. */
export function sourcesOf(paths: readonly string[]): Source[] {
  const sources = new Map<string, Source>();
  for (const file of paths.flatMap(filesAt)) {
    const source = recognise(file);
    if (!source) throw unknownFormatError(file);
    addOnce(sources, source);
  }
  const companionsOf = companionFinder();
  for (const source of sources.values()) {
    for (const companion of companionsOf(source)) addOnce(sources, companion);
  }
  return [...sources.values()];
}

export function addOnce(sources: Map<string, Source>, source: Source): void {
  const real = realpathSync(source.file);
  if (!sources.has(real)) sources.set(real, source);
  checkLimit("files", sources.size, "The run");
}

function isMeantAsTranscript(file: string): boolean {
  // An agent's debug output may quote its own records, which would then count twice.
  if (basename(file) === "stderr.txt") return false;
  return NAMED_LIKE_ONE.test(basename(file)) || transcriptsAmong([file]).length > 0;
}

function filesAt(path: string): string[] {
  const stats = statOf(path);
  if (stats.isFile()) return [path];
  if (!stats.isDirectory()) {
    throw usageError(
      "unreadable_transcript",
      `${path} is a pipe or a device.`,
      "Save the transcript to a file first.",
    );
  }
  const files = filesIn(path, true).filter(isMeantAsTranscript);
  if (files.length > 0) return files;
  throw usageError(
    "no_transcript",
    `The folder ${path} holds no transcript.`,
    "Name the agent's session file.",
  );
}

function statOf(path: string): Stats {
  try {
    return statSync(path);
  } catch (error) {
    const problem = `Cannot read the transcript ${path}: ${reasonOf(error)}.`;
    throw usageError("unreadable_transcript", problem, "Check the path and try again.");
  }
}
