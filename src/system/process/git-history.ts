import { existsSync, lstatSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { isInside } from "../disk-paths.ts";
import { environmentError, usageError } from "../error.ts";
import { runTrusted } from "./run-trusted.ts";

const FILES_A_COMMAND = 200;

/** How a user's working tree differs from an earlier commit. */
export interface ChangesSince {
  commit: string;
  /** For the path of each file that differs, a copy of what it was then, or null if it was not there. */
  earlier: Map<string, string | null>;
}

/**
 * Counts from where the branch left `ref`, as a pull request does, so that later work there is not taken for this
 * branch's. A file that git ignores is taken to be unchanged. The repository is only read.
 */
export async function changesSince(
  root: string,
  ref: string,
  scratch: string,
  isNeeded: (submodule: string) => boolean,
): Promise<ChangesSince> {
  const named = await git(
    root,
    ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`],
    true,
  );
  if (named === "")
    throw usageError(
      "unknown_ref",
      `${root} has no commit "${ref}".`,
      "Name a branch, a tag or a commit. A shallow clone has to fetch it first.",
    );
  // A shallow clone may hold both commits and nothing that joins them.
  const commit = ((await git(root, ["merge-base", named.trim(), "HEAD"], true)) || named).trim();
  return { commit, earlier: await earlierFiles(root, commit, scratch, isNeeded) };
}

async function earlierFiles(
  root: string,
  commit: string,
  scratch: string,
  isNeeded: (submodule: string) => boolean,
): Promise<ChangesSince["earlier"]> {
  const differing = ["diff", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", commit, "--"];
  const changed = [
    ...(await names(root, differing)),
    ...(await names(root, ["ls-files", "-z", "--others", "--exclude-standard"])),
  ];
  const [had, submodules] = [new Set<string>(), new Map<string, string>()];
  for (const entry of await names(root, ["ls-tree", "-z", "-r", commit])) {
    const [, kind, id = "", name = ""] = /^\d+ (\w+) (\w+)\t(.*)$/s.exec(entry) ?? [];
    if (kind === "commit") submodules.set(name, id);
    else had.add(name);
  }
  const [copies, env] = [join(scratch, "earlier"), { GIT_INDEX_FILE: join(scratch, "index") }];
  await git(root, ["read-tree", commit], false, env);
  const wanted = [...new Set(changed)].filter((name) => had.has(name));
  for (let at = 0; at < wanted.length; at += FILES_A_COMMAND) {
    const some = wanted.slice(at, at + FILES_A_COMMAND);
    await git(root, ["checkout-index", `--prefix=${copies}/`, "--", ...some], false, env);
  }
  const copyOf = (name: string): string | null => (had.has(name) ? join(copies, name) : null);
  const earlier = new Map(changed.map((name) => [join(root, name), copyOf(name)]));
  for (const name of changed) {
    const [folder, id] = [join(root, name), submodules.get(name)];
    if (id === undefined || !existsSync(join(folder, ".git")) || !isNeeded(folder)) continue;
    if ((await git(folder, ["rev-parse", "--verify", "--quiet", `${id}^{commit}`], true)) === "")
      throw environmentError(
        "shallow_submodule",
        `The submodule ${folder} lacks the commit ${id}, at which the base has it.`,
        `Run \`git fetch origin ${id}\` there.`,
      );
    const own = mkdtempSync(join(scratch, "submodule-"));
    for (const [path, copy] of await earlierFiles(folder, id, own, isNeeded)) earlier.set(path, copy);
  }
  return earlier;
}

export async function hasSubmodule(root: string, folder: string): Promise<boolean> {
  if (folder === root || !isInside(root, folder)) return false;
  const [entry] = await names(root, ["ls-files", "-z", "--stage", "--", `:(literal)${folder}`]);
  return entry?.startsWith("160000 ") === true;
}

/** The ordinary files below a folder that git tracks, as whole paths. */
export async function trackedFiles(folder: string): Promise<string[]> {
  const paths = (await names(folder, ["ls-files", "-z"], true)).map((name) => join(folder, name));
  return paths.filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isFile());
}

async function names(cwd: string, words: string[], mayFail = false): Promise<string[]> {
  return (await git(cwd, words, mayFail)).split("\0").filter(Boolean);
}

async function git(cwd: string, words: string[], mayFail: boolean, more = {}): Promise<string> {
  if (!Bun.which("git", { PATH: process.env.PATH ?? "" }))
    throw environmentError(
      "no_git",
      "git is not on the PATH.",
      "Install it, and run the same command again.",
    );
  // A hook that runs pdesk has variables that point git at its own repository and index.
  const own = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG)/.test(name));
  const env = { ...Object.fromEntries(own), GIT_OPTIONAL_LOCKS: "0", ...more };
  const { code, stdout, stderr } = await runTrusted({
    argv: ["git", ...words],
    cwd,
    env,
    timeoutMs: 120_000,
  });
  if (code === 0) return stdout;
  if (mayFail && (stderr === "" || stderr.includes("not a git repository"))) return "";
  const complaint = stderr.trim().split("\n")[0] || "it did not finish";
  throw environmentError("git_failed", `git ${words[0]} failed in ${cwd}: ${complaint}.`, "Mend that first.");
}
