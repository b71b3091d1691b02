import { chmodSync, constants, copyFileSync, mkdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { isDiskFault } from "../system/error.ts";
import { diffFolders, requireGit } from "../system/process/git.ts";
import { scratchFolder } from "../system/process/scratch-folder.ts";
import { masking } from "../system/secrets/file-masks.ts";
import { copyEdited, editedName, giveWay, joinPath } from "../system/secrets/files.ts";
import { rememberKeyFiles } from "../system/secrets/sources.ts";
import { type Files, partOf, type Survey, unreadable } from "./app-survey.ts";
import type { CheckWarning } from "./formats/check.ts";
import type { LeftOut, MaskedFile } from "./formats/seal.ts";
import type { Key } from "./seals/keys.ts";
import { openDraft, type Sealed } from "./seals/ledger.ts";
import { changesTo, layOver, type Starter } from "./starter.ts";
import { CHANGES_FILE } from "./trial-paths.ts";

const MOST_MENTIONED = 5;

export interface Submission extends Sealed {
  leftOut: LeftOut[];
  masked: MaskedFile[];
}

/** Copies an app as it is, secrets and all, so that what is graded and what is sealed come from the same files. */
export async function copyApp(survey: Survey, to: string, signal: AbortSignal): Promise<Survey> {
  mkdirSync(to);
  for (const entry of survey.kept) {
    const [original, copy] = [join(survey.folder, entry.path), join(to, entry.path)];
    await reading(original, signal, () => {
      if (entry.type === "folder") mkdirSync(copy);
      else if (entry.type === "link") symlinkSync(entry.target, copy);
      else {
        copyFileSync(original, copy, constants.COPYFILE_FICLONE);
        chmodSync(copy, entry.executable ? 0o755 : 0o644);
      }
    });
  }
  return { ...survey, folder: to };
}

/** Copies an app to `submissions/N/app`, read-only and masked. The digests are of the copy. What it changed of a starter goes beside it. */
export async function sealSubmission(
  record: string,
  survey: Survey,
  key: Key,
  now: number,
  signal: AbortSignal,
  starter?: Starter,
): Promise<Submission> {
  rememberKeyFiles(survey.folder);
  using draft = openDraft(record, "submissions");
  const app = join(draft.folder, "app");
  const masked = await copyMasked(survey, app, signal);
  if (starter) await writeChanges(starter, survey, join(draft.folder, CHANGES_FILE), signal);
  const { leftOut } = survey;
  return { ...(await draft.seal(key, now, { leftOut, masked })), leftOut, masked };
}

async function copyMasked(survey: Files, app: string, signal: AbortSignal): Promise<MaskedFile[]> {
  mkdirSync(app);
  const masked: MaskedFile[] = [];
  const names = new Set<string>();
  const edit = masking(({ name }) => {
    names.add(name);
    return name;
  });
  for (const entry of survey.kept) {
    const [original, path] = [join(survey.folder, entry.path), editedName(entry.path, edit)];
    const copy = joinPath(app, path);
    names.clear();
    await reading(original, signal, async () => {
      if (entry.type === "folder") mkdirSync(copy);
      else if (entry.type === "link") symlinkSync(editedName(entry.target, edit), copy);
      else {
        await copyEdited(original, copy, edit, signal);
        chmodSync(copy, entry.executable ? 0o555 : 0o444);
      }
    });
    if (names.size > 0) masked.push({ path: path.toString(), names: [...names] });
  }
  return masked;
}

/** Both sides are masked before they are compared, since a secret of several lines could not be found in a patch. */
async function writeChanges(
  starter: Starter,
  app: Survey,
  patch: string,
  signal: AbortSignal,
): Promise<void> {
  requireGit("A task with a starter");
  const { changed, added } = changesTo(starter, app);
  const paths = new Set(
    [...changed, ...added.filter(({ path }) => !starter.ignores(path))].map(({ path }) => path),
  );
  await using scratch = scratchFolder();
  // A built-in starter lies inside the binary, where it cannot be read piece by piece.
  const before = { ...partOf(starter, paths), folder: join(scratch.path, "starter") };
  layOver({ ...before, folder: starter.folder }, before.folder);
  await copyMasked(before, join(scratch.path, "a"), signal);
  await copyMasked(partOf(app, paths), join(scratch.path, "b"), signal);
  await diffFolders(scratch.path, resolve(patch));
}

/** Names the files in which a secret was masked. Keys from the app's own .env are expected there, and get no note. */
export function maskWarnings({ masked }: Submission): CheckWarning[] {
  return masked
    .map(({ path, names }) => ({ path, names: names.filter((name) => !name.startsWith("dotenv_")) }))
    .filter(({ names }) => names.length > 0)
    .slice(0, MOST_MENTIONED)
    .map(({ path, names }) => ({ code: "secret_masked", path, names }));
}

async function reading(path: string, signal: AbortSignal, work: () => void | Promise<void>): Promise<void> {
  await giveWay(signal);
  try {
    await work();
  } catch (error) {
    signal.throwIfAborted();
    throw isDiskFault(error) ? error : unreadable(error, path);
  }
}
