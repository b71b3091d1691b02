import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { transcriptFiles, transcriptsIn } from "../../record/transcripts/files.ts";
import { recallSecrets } from "../../record/trial-secrets.ts";
import { isInside } from "../../system/disk-paths.ts";
import { environmentError, reasonOf, usageError } from "../../system/error.ts";
import { masking } from "../../system/secrets/file-masks.ts";
import { copyEdited, overlappingPieces } from "../../system/secrets/files.ts";
import { secretsShownIn } from "../../system/secrets/find.ts";
import { remember } from "../../system/secrets/known.ts";
import { count } from "../../system/text/plural.ts";

const LONGEST_KEY = 2 ** 13;
const MOST_KEYS = 1000;

/** Copies a run's files into its trial, masked, so that the rulings on its failures stay with them. Says what it did. */
export async function keepTranscript(paths: readonly string[], trialFolder: string): Promise<string> {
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
    await recallSecrets(trialFolder, files);
    await rememberShown(files);
    const edit = masking();
    for (const file of files) {
      const [staged, kept] = [join(staging, relative(root, file)), join(home, relative(root, file))];
      for (const path of [staged, kept]) mkdirSync(dirname(path), { recursive: true });
      await copyEdited(file, staged, edit);
      if (existsSync(kept) && !grewFrom(kept, staged) && !grewFrom(kept, file))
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
  return `Copied ${count(files.length, "transcript file")} into ${home}.`;
}

/** pdesk did not start this agent, so what the agent was given is known only from what its transcript shows. */
async function rememberShown(files: readonly string[]): Promise<void> {
  const shown = new Map<string, string>();
  for (const file of files) {
    for await (const bytes of overlappingPieces(file, LONGEST_KEY))
      for (const { name, value } of secretsShownIn(bytes.toString()))
        if (shown.size < MOST_KEYS) shown.getOrInsert(value, name);
  }
  remember(Array.from(shown, ([value, name]) => ({ name, value })));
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
