import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import ignore, { type Ignore } from "ignore";
import { usageError } from "../system/error.ts";
import { SEEDED_AT } from "../system/process/git.ts";
import { readTextFile } from "../system/text/text-file.ts";
import { type Files, foldersAbove, type KeptEntry, reasonToLeaveOut, surveyApp } from "./app-survey.ts";
import { HARBOR_FILES } from "./formats/harbor.ts";
import { RESULTS_FILES } from "./trial-paths.ts";

/** The codebase that a task begins with: what a fresh clone of its folder would hold, less the scenario's own files. */
export interface Starter extends Files {
  /** What its folder holds and no agent is given, other than packages, caches and history. */
  omitted: string[];
  /** Whether a file is one that its .gitignore files name, or that installing its packages made. */
  ignores(path: string): boolean;
}

/** `hidden` are whole paths within the folder that the agent must not be given. */
export function readStarter(folder: string, hidden: readonly string[]): Starter {
  const isIgnored = ignoreRules(folder);
  const omitted: string[] = [];
  const { kept, leftOut } = surveyApp(folder, [], (path, stats) => {
    const full = join(folder, path);
    if (reasonToLeaveOut(full, stats)) return true;
    const isOmitted =
      hidden.includes(full) ||
      isIgnored(path, stats.isDirectory()) ||
      (stats.isDirectory() && isOutputFolder(full));
    if (isOmitted) omitted.push(path);
    return isOmitted;
  });
  const [link] = leftOut;
  if (link) {
    const problem = `${join(folder, link.path)} is a link that leaves the starter, so no workspace could follow it.`;
    throw usageError("bad_starter", problem, "Put a copy in its place, or name it in .gitignore.");
  }
  if (!kept.some(({ type }) => type === "file"))
    throw usageError(
      "bad_starter",
      `The starter ${folder} holds no file.`,
      "Put the codebase there, or remove `starter`.",
    );
  return {
    folder,
    kept,
    omitted,
    ignores: (path) => foldersAbove(path).some((each) => isIgnored(each, true)) || isIgnored(path, false),
  };
}

/** Whether a folder is the output of pdesk or of Harbor, which holds answers. */
export function isOutputFolder(path: string): boolean {
  const has = (...names: string[]): boolean => names.every((name) => existsSync(join(path, name)));
  return (
    has(RESULTS_FILES.experiment, RESULTS_FILES.attempts) ||
    has("job.log", "config.json") ||
    has(`tests/${HARBOR_FILES.task}`)
  );
}

/** As in git, the .gitignore nearest to a path has the last word. The user's global rules differ by machine, and do not count. */
function ignoreRules(root: string): (path: string, isFolder: boolean) => boolean {
  const known = new Map<string, Ignore | undefined>();
  const rulesIn = (folder: string): Ignore | undefined =>
    known.getOrInsertComputed(folder, () => {
      const file = join(root, folder, ".gitignore");
      if (!existsSync(file)) return undefined;
      return ignore({ ignorecase: false, allowRelativePaths: true }).add(
        readTextFile(file, "the starter's .gitignore", 1),
      );
    });
  return (path, isFolder) => {
    const steps = path.split("/");
    for (let depth = steps.length - 1; depth >= 0; depth--) {
      const below = steps.slice(depth).join("/") + (isFolder ? "/" : "");
      const { ignored, unignored } = rulesIn(steps.slice(0, depth).join("/"))?.test(below) ?? {};
      if (ignored || unignored) return ignored === true;
    }
    return false;
  };
}

/** The files and links of the starter that an app has edited or removed, and those that it has added. */
export function changesTo(starter: Starter, app: Files): { changed: KeptEntry[]; added: KeptEntry[] } {
  const isContent = ({ type }: KeptEntry): boolean => type !== "folder";
  const now = new Map(app.kept.filter(isContent).map((entry) => [entry.path, entry]));
  const changed = starter.kept.filter(isContent).filter((entry) => {
    const { path, type } = entry;
    const other = now.get(path);
    now.delete(path);
    if (!Bun.deepEquals(entry, other)) return true;
    return (
      type === "file" &&
      !readFileSync(join(starter.folder, path)).equals(readFileSync(join(app.folder, path)))
    );
  });
  return { changed, added: [...now.values()] };
}

const digests = new WeakMap<Starter, string>();

export function digestOfStarter(starter: Starter): string {
  return digests.getOrInsertComputed(starter, ({ folder, kept }) => {
    const hash = new Bun.CryptoHasher("sha256");
    // Git keeps no empty folder, so two clones may differ in those.
    for (const entry of kept.filter(({ type }) => type !== "folder")) {
      hash.update(JSON.stringify(entry));
      if (entry.type === "file") hash.update(Bun.SHA256.hash(readFileSync(join(folder, entry.path))));
    }
    return hash.digest("hex");
  });
}

/** Writes files into a folder, in place of whatever stands at their paths. It also reads those inside the binary. */
export function layOver({ folder, kept }: Files, to: string, date = SEEDED_AT): void {
  mkdirSync(to, { recursive: true });
  for (const entry of kept) {
    const path = join(to, entry.path);
    if (entry.type === "folder" && lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) continue;
    rmSync(path, { recursive: true, force: true });
    if (entry.type === "folder") mkdirSync(path);
    else if (entry.type === "link") symlinkSync(entry.target, path);
    else {
      writeFileSync(path, readFileSync(join(folder, entry.path)), { mode: entry.executable ? 0o755 : 0o644 });
      utimesSync(path, date, date);
    }
  }
}
