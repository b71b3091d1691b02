import { appendFileSync, mkdirSync, readFileSync, realpathSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { environmentError, PdeskError, reasonOf } from "../../system/error.ts";
import { runTrusted } from "../../system/process/run-trusted.ts";
import { entriesUnder } from "../../system/workspace-files.ts";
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
  if (!Bun.which("git", { PATH: process.env.PATH ?? "" })) {
    const problem = "Each attempt at a corpus task starts from a git repository, and git is not on the PATH.";
    throw environmentError("no_git", problem, "Install git and run the same command again.");
  }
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

/** A corpus cannot give a file's mode, so a file that names its interpreter may be run. */
export function writeTaskFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: text.startsWith("#!") ? 0o755 : 0o644, flag: "wx" });
  utimesSync(path, SEEDED_AT, SEEDED_AT);
}

/** Every attempt at a task starts from the very same commit, and from files of this date. */
const SEEDED_AT = new Date("2020-01-01T00:00:00Z");

/**
 * Going by size and date alone, git takes a copy of a file for the file, so a copied index is as good as a new one.
 * The agent's HOME is new, so the repository itself has to say who commits.
 */
const SETTINGS = `[core]
\tcheckStat = minimal
\ttrustctime = false
[user]
\tname = Developer
\temail = developer@example.invalid
[gc]
\tauto = 0
[maintenance]
\tauto = false
`;

/** The content of `.git` by path, with undefined for a folder. */
type Repository = Map<string, Buffer | undefined>;

/** One for each task, taken before any agent ran, so it grows with the corpus and not with the attempts. */
const made = new WeakMap<CorpusTask, Repository>();

/** Commits the task's files, which are in `root`. Gives the repository's settings. */
async function commitSeed(task: CorpusTask, root: string): Promise<string> {
  const folder = join(root, ".git");
  const known = made.get(task);
  if (known) {
    mkdirSync(folder);
    for (const [path, bytes] of known) {
      if (bytes) writeFileSync(join(folder, path), bytes);
      else mkdirSync(join(folder, path));
    }
  } else {
    await git(root, "-c", "init.defaultBranch=main", "init", "--quiet", "--template=");
    appendFileSync(join(folder, "config"), SETTINGS);
    await git(root, "add", "--all", "--force");
    await git(root, "commit", "--quiet", "--allow-empty", "--message", "Initial commit");
    const entries = entriesUnder(folder, () => false).map(
      ({ path, stats }) =>
        [path, stats?.isDirectory() ? undefined : readFileSync(join(folder, path))] as const,
    );
    made.set(task, new Map(entries));
  }
  return readFileSync(join(folder, "config"), "utf8");
}

async function git(cwd: string, ...words: string[]): Promise<void> {
  // With no HOME, git finds none of the user's settings, ignore rules or attributes.
  const env = {
    PATH: process.env.PATH,
    DEVELOPER_DIR: process.env.DEVELOPER_DIR,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_ATTR_NOSYSTEM: "1",
    GIT_AUTHOR_DATE: SEEDED_AT.toISOString(),
    GIT_COMMITTER_DATE: SEEDED_AT.toISOString(),
  };
  const { code, stderr } = await runTrusted({ argv: ["git", ...words], cwd, env, timeoutMs: 60_000 });
  if (code !== 0) throw new Error(`git: ${stderr.trim().split("\n").at(-1) || "it did not finish"}`);
}
