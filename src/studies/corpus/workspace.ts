import { mkdirSync, realpathSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { surveyApp } from "../../record/app-survey.ts";
import type { Starter } from "../../record/starter.ts";
import { environmentError, PdeskError, reasonOf } from "../../system/error.ts";
import { commitSeed, requireGit, SEEDED_AT } from "../../system/process/git.ts";
import type { CorpusTask } from "./format.ts";
import { missingProgram, programsNeededBy } from "./programs.ts";

/** A workspace as it was before the agent began. */
export interface Seeded {
  /** The workspace's real path, taken before the agent could put a link in its place. */
  root: string;
  /** The repository's settings, before the agent could add to them. */
  gitConfig: string;
}

/** Exit 3 where git is missing, or a program that one of these tasks' commands names. */
export function requireCorpusTools(tasks: readonly CorpusTask[] = []): void {
  requireGit("Each attempt at a corpus task");
  for (const task of tasks) {
    const needed = task.checks.flatMap((check) =>
      check.type === "command" ? programsNeededBy(check.command) : [],
    );
    const missing = needed.find((program) => !Bun.which(program, { PATH: process.env.PATH ?? "" }));
    if (missing) throw missingProgram(task, missing);
  }
}

/** Writes the task's files into an empty folder and commits them. */
export async function seedWorkspace(task: CorpusTask, folder: string): Promise<Seeded> {
  try {
    mkdirSync(folder, { recursive: true });
    const root = realpathSync(folder);
    for (const [path, text] of Object.entries(task.files)) writeTaskFile(join(root, path), text);
    return { root, gitConfig: await commitSeed(task, root) };
  } catch (error) {
    if (error instanceof PdeskError) throw error;
    const problem = `Cannot prepare the workspace of task ${task.id}: ${reasonOf(error)}.`;
    throw environmentError("no_workspace", problem, "Check that git works and that TMPDIR has room.");
  }
}

/** A copy of the task's files, against which each seal stores what the agent changed. */
export function starterOf(task: CorpusTask, folder: string): Starter {
  for (const [path, text] of Object.entries(task.files)) writeTaskFile(join(folder, path), text);
  return { folder, kept: surveyApp(folder, []).kept, omitted: [], ignores: () => false };
}

/** A corpus cannot give a file's mode, so a file that names its interpreter may be run. */
export function writeTaskFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: text.startsWith("#!") ? 0o755 : 0o644, flag: "wx" });
  utimesSync(path, SEEDED_AT, SEEDED_AT);
}
