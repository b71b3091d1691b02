import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { isInside } from "../evidence/disk-paths.ts";
import { environmentError, reasonOf, usageError } from "../formats/error.ts";
import { count } from "../formats/plural.ts";
import { transcriptFiles, transcriptsIn } from "../transcripts/files.ts";

/** Copies a run's files into its trial, so that the rulings on its failures stay with them. Says what it did. */
export function keepTranscript(paths: readonly string[], trialFolder: string): string {
  const files = transcriptFiles(paths).map((file) => resolve(file));
  const home = join(trialFolder, "transcript");
  const root = commonFolder(files);
  const held = transcriptFiles(transcriptsIn(trialFolder)).map((file) => resolve(file));
  if (files.every((file) => held.includes(file))) return "The transcript is in the trial already.";
  const copies = files.map((file) => resolve(home, relative(root, file)));
  const other = held.find((file) => !copies.includes(file));
  if (other) {
    throw usageError(
      "other_transcript",
      `The trial already holds the transcript ${other}.`,
      "Leave out --transcript to use it, or move it away.",
    );
  }

  // A copy that stops halfway must not pass for a run that was cut off.
  const staging = join(trialFolder, ".incoming");
  try {
    rmSync(staging, { recursive: true, force: true });
    for (const file of files) {
      const [staged, kept] = [join(staging, relative(root, file)), join(home, relative(root, file))];
      for (const path of [staged, kept]) mkdirSync(dirname(path), { recursive: true });
      copyFileSync(file, staged);
      if (existsSync(kept) && !grewFrom(kept, staged))
        throw new Error(`${kept} is there already, and differs`);
      renameSync(staged, kept);
    }
  } catch (error) {
    throw environmentError(
      "transcript_not_kept",
      `Cannot copy the transcript into the trial: ${reasonOf(error)}.`,
      "Mend that and try again.",
    );
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  return `Copied ${count(files.length, "transcript file")} into ${home}. Any credentials that the agent saw are in there too.`;
}

function commonFolder(files: readonly string[]): string {
  let folder = dirname(files[0] ?? "");
  while (files.some((file) => !isInside(folder, file)) && folder !== dirname(folder))
    folder = dirname(folder);
  return folder;
}

/** A session that went on after it was first copied may replace that copy. */
function grewFrom(earlier: string, later: string): boolean {
  const before = Bun.mmap(earlier, { shared: false });
  return Buffer.compare(before, Bun.mmap(later, { shared: false }).subarray(0, before.length)) === 0;
}
