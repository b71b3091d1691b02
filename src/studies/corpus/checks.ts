import { extname } from "node:path/posix";
import type { AttemptCheck } from "../../record/formats/attempt.ts";
import { environmentError, PdeskError, reasonOf } from "../../system/error.ts";
import type { Confinement } from "../../system/process/confinement.ts";
import { inQuotes } from "../../system/text/in-quotes.ts";
import { count } from "../../system/text/plural.ts";
import { bytesAt, entriesUnder, type Found, find, hasText } from "../../system/workspace-files.ts";
import { checkCommand, nameOfCommand } from "./command-check.ts";
import { type CommandCheck, type CorpusTask, type FileCheck, seededText, type TaskCheck } from "./format.ts";
import { type AttemptFlag, flagText, notRunText, pathList } from "./messages.ts";
import { reviewEdits } from "./scripts/edits.ts";
import type { Seeded } from "./workspace.ts";
import { copyWorkspace } from "./workspace-copy.ts";

interface TaskResult {
  status: "pass" | "fail";
  /** In the task's own order, and then `no change` where the task expects none. */
  checks: AttemptCheck[];
  flags: string[];
}

interface JudgeOptions {
  confinement: Confinement;
  signal: AbortSignal;
}

/**
 * Runs a task's checks. It leaves the workspace as the agent left it, so it can be judged again after a repair.
 * Commands need a folder beside it for a while. Throws exit 3 where the machine is at fault.
 */
export async function judgeTask(
  task: CorpusTask,
  folder: string,
  seeded: Seeded,
  options: JudgeOptions,
): Promise<TaskResult> {
  options.signal.throwIfAborted();
  try {
    const { results, flags } = await runCommands(task, seeded, options);
    const checks = task.checks.flatMap((check) =>
      check.type === "command" ? (results.get(check) ?? []) : checkFile(check, task, seeded.root),
    );
    if (task.expectNoChange) checks.push(checkNoChange(task, seeded.root));
    return {
      status: checks.every(({ status }) => status === "pass") ? "pass" : "fail",
      checks,
      flags: flags.map(flagText),
    };
  } catch (error) {
    if (error instanceof PdeskError || options.signal.aborted) throw error;
    const problem = `Cannot run the checks of task ${task.id} in ${folder}: ${reasonOf(error)}.`;
    throw environmentError("checks_not_run", problem, "Check that TMPDIR has room and can be written to.");
  }
}

async function runCommands(
  task: CorpusTask,
  seeded: Seeded,
  options: JudgeOptions,
): Promise<{ results: Map<TaskCheck, AttemptCheck>; flags: AttemptFlag[] }> {
  const commands = task.checks.filter((check): check is CommandCheck => check.type === "command");
  const results = new Map<TaskCheck, AttemptCheck>();
  if (commands.length === 0) return { results, flags: [] };

  const { flags, restore } = reviewEdits(task, seeded.root);
  const made = copyWorkspace(seeded);
  if ("code" in made) {
    for (const check of commands)
      results.set(check, { name: nameOfCommand(check), status: "fail", observed: notRunText(made) });
    return { results, flags };
  }
  using copy = made;
  if (copy.linksLeftOut.length > 0) flags.push({ code: "links_left_out", paths: copy.linksLeftOut });
  for (const check of commands) {
    // Each time, since one command runs code of the agent's that could rewrite the next one's script.
    for (const [path, text] of [...restore(), ...Object.entries(task.checkFiles)]) copy.put(path, text);
    results.set(check, await checkCommand(check, task, { ...options, root: seeded.root, home: copy.home }));
  }
  return { results, flags };
}

const MOST_MIB = 64;
const MOST_ADDED = 1000;

type Observed = [passed: boolean, observed: string];

function checkFile(check: FileCheck, task: CorpusTask, root: string): AttemptCheck {
  const [passed, observed] = observe(check, task, root);
  const name = `${check.type} ${check.path}${"text" in check ? ` ${inQuotes(check.text)}` : ""}`;
  return { name, status: passed ? "pass" : "fail", observed: `${check.path} ${observed}.` };
}

function observe(check: FileCheck, task: CorpusTask, root: string): Observed {
  const { path } = check;
  const found = find(root, path);
  if (check.type === "file-missing") return [found.kind === "nothing", describeEntry(found)];
  if (check.type === "file-exists") {
    // `dist` may well mean a folder, and `notes.md` cannot.
    const kinds = path.endsWith("/") ? ["folder"] : extname(path) === "" ? ["file", "folder"] : ["file"];
    return [kinds.includes(found.kind), describeEntry(found)];
  }
  if (found.kind !== "file") return [false, describeEntry(found)];
  if (check.type === "file-unchanged")
    return hasText(root, path, seededText(task, path) ?? "")
      ? [true, "is as seeded"]
      : [false, "was changed"];

  const bytes = bytesAt(root, path, MOST_MIB * 1024 * 1024);
  if (!bytes) return [false, `is unreadable or over the limit of ${MOST_MIB} MiB`];
  if (bytes.includes(check.text)) return [true, "contains the text"];
  return [
    false,
    `lacks the text. It has ${count(bytes.length, "byte")}: ${inQuotes(bytes.toString("utf8", 0, 800))}`,
  ];
}

function describeEntry(found: Found): string {
  if (found.kind === "other") return found.what;
  if (found.kind === "file") return `is a file of ${count(found.size, "byte")}`;
  return found.kind === "folder" ? "is a folder" : "does not exist";
}

/** By content, and without asking git: neither a commit nor an ignore rule hides anything. */
function checkNoChange(task: CorpusTask, root: string): AttemptCheck {
  const [changed, added]: [string[], string[]] = [[], []];
  const removed = new Set(Object.keys(task.files));
  if (find(root, "").kind !== "folder")
    return { name: "no change", status: "fail", observed: "The workspace itself is gone." };
  for (const { path, stats } of entriesUnder(root, (entry) => entry === ".git")) {
    if (stats?.isDirectory()) continue;
    const text = seededText(task, path);
    removed.delete(path);
    if (text !== undefined && !(stats?.isFile() && hasText(root, path, text))) changed.push(path);
    if (text === undefined && added.push(path) > MOST_ADDED) {
      removed.clear();
      break;
    }
  }
  const differences = Object.entries({ Changed: changed, Added: added, Removed: [...removed] })
    .filter(([, paths]) => paths.length > 0)
    .map(([how, paths]) => `${how}: ${pathList(paths)}.`);
  return {
    name: "no change",
    status: differences.length === 0 ? "pass" : "fail",
    observed: differences.join(" ") || "Every file is as seeded, and none was added.",
  };
}
