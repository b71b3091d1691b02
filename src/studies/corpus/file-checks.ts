import { extname } from "node:path/posix";
import type { AttemptCheck } from "../../record/formats/attempt.ts";
import { inQuotes } from "../../system/text/in-quotes.ts";
import { count } from "../../system/text/plural.ts";
import { bytesAt, entriesUnder, type Found, find, hasText } from "../../system/workspace-files.ts";
import type { FileCheck, Task } from "./format.ts";
import { seededText } from "./seeded-state.ts";
import { listed } from "./wording.ts";

const MOST_MIB = 64;
const MOST_ADDED = 1000;

type Outcome = [passed: boolean, observed: string];

export function checkFile(check: FileCheck, task: Task, root: string): AttemptCheck {
  const [passed, observed] = observe(check, task, root);
  const name = `${check.type} ${check.path}${"text" in check ? ` ${inQuotes(check.text)}` : ""}`;
  return { name, status: passed ? "pass" : "fail", observed: `${check.path} ${observed}.` };
}

function observe(check: FileCheck, task: Task, root: string): Outcome {
  const { path } = check;
  const found = find(root, path);
  if (check.type === "file-missing") return [found.kind === "nothing", described(found)];
  if (check.type === "file-exists") {
    // `dist` may well mean a folder, and `notes.md` cannot.
    const kinds = path.endsWith("/") ? ["folder"] : extname(path) === "" ? ["file", "folder"] : ["file"];
    return [kinds.includes(found.kind), described(found)];
  }
  if (found.kind !== "file") return [false, described(found)];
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

function described(found: Found): string {
  if (found.kind === "other") return found.what;
  if (found.kind === "file") return `is a file of ${count(found.size, "byte")}`;
  return found.kind === "folder" ? "is a folder" : "does not exist";
}

/** By content, and without asking git: neither a commit nor an ignore rule hides anything. */
export function checkNoChange(task: Task, root: string): AttemptCheck {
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
    .map(([how, paths]) => `${how}: ${listed(paths)}.`);
  return {
    name: "no change",
    status: differences.length === 0 ? "pass" : "fail",
    observed: differences.join(" ") || "Every file is as seeded, and none was added.",
  };
}
