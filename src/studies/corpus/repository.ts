import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runTrusted } from "../../system/process/run-trusted.ts";
import { entriesUnder } from "../../system/workspace-files.ts";
import type { Task } from "./format.ts";

/** Every attempt at a task starts from the very same commit, and from files of this date. */
export const SEEDED_AT = new Date("2020-01-01T00:00:00Z");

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
const made = new WeakMap<Task, Repository>();

/** Commits the task's files, which are in `root`. Gives the repository's settings. */
export async function commitSeed(task: Task, root: string): Promise<string> {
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
