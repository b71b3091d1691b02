import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { environmentError } from "../error.ts";
import { entriesUnder } from "../workspace-files.ts";
import { runTrusted } from "./run-trusted.ts";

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

/** One for each set of files, taken before any agent ran, so it grows with the tasks and not with the attempts. */
const made = new WeakMap<object, Repository>();

/** Exit 3 where git is missing. `what` begins the sentence that says so. */
export function requireGit(what: string): void {
  if (Bun.which("git", { PATH: process.env.PATH ?? "" })) return;
  const problem = `${what} starts from a git repository, and git is not on the PATH.`;
  throw environmentError("no_git", problem, "Install git and run the same command again.");
}

/** Commits all that is in `root`, and gives the repository's settings. The same `seed` stands for the same files. */
export async function commitSeed(seed: object, root: string): Promise<string> {
  const folder = join(root, ".git");
  const known = made.get(seed);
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
    made.set(seed, new Map(entries));
  }
  return readFileSync(join(folder, "config"), "utf8");
}

/** Writes a patch that makes the folder `a` into the folder `b`. Both are in `folder`, and neither may hold a `.git`. */
export async function diffFolders(folder: string, patch: string): Promise<void> {
  await git(
    folder,
    "diff",
    "--no-index",
    "--no-prefix",
    "--no-renames",
    "--binary",
    `--output=${patch}`,
    "a",
    "b",
  );
}

async function git(cwd: string, ...words: string[]): Promise<void> {
  // With no HOME, git finds none of the user's settings, ignore rules or attributes.
  const env = {
    PATH: process.env.PATH,
    DEVELOPER_DIR: process.env.DEVELOPER_DIR,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_ATTR_NOSYSTEM: "1",
    GIT_CEILING_DIRECTORIES: dirname(cwd),
    GIT_AUTHOR_DATE: SEEDED_AT.toISOString(),
    GIT_COMMITTER_DATE: SEEDED_AT.toISOString(),
  };
  const { code, stderr } = await runTrusted({ argv: ["git", ...words], cwd, env, timeoutMs: 60_000 });
  const foundChanges = words[0] === "diff" && code === 1 && stderr === "";
  if (code !== 0 && !foundChanges)
    throw new Error(`git: ${stderr.trim().split("\n").at(-1) || "it did not finish"}`);
}
