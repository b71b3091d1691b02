import * as v from "valibot";
import { text, whole } from "../../record/formats/fields.ts";
import { described } from "../../record/formats/scenario-fields.ts";
import { isObject } from "../../system/json.ts";

const MOST_TASKS = 1000;
const MOST_FILES = 1000;
const MOST_CHECKS = 100;
const MOST_FOLDERS = 20;
const DAY_MS = 86_400_000;

/** One spelling for a path, whichever system it was written on. A slash at the end stays, as it means a folder. */
function plainPath(path: string): string {
  const steps = path.split(/[\\/]/).filter((step) => step !== "" && step !== ".");
  return steps.join("/") + (/[\\/]$/.test(path) ? "/" : "");
}

function problemWith(path: string): string | undefined {
  const steps = plainPath(path).split("/").filter(Boolean);
  if (/^([\\/]|~[\\/])/.test(path) || /^[a-z]:/i.test(steps[0] ?? "") || steps.includes(".."))
    return "leaves the workspace";
  if (steps.length === 0) return "names no file";
  if (/\p{C}/u.test(path)) return "holds a control character (in JSON, a backslash is written twice)";
  if (steps.some((step) => /^(\.git[. ]*|git~1)$/i.test(step))) return "reaches into .git";
  if (steps.length > MOST_FOLDERS + 1) return `is more than ${MOST_FOLDERS} folders deep`;
  if (Buffer.byteLength(path) > 700 || steps.some((step) => Buffer.byteLength(step) > 255))
    return "is too long a name";
  return undefined;
}

const WrittenPath = v.pipe(
  v.string(),
  v.check(
    (path) => problemWith(path) === undefined,
    ({ input }) => problemWith(input) ?? "",
  ),
);
const WrittenFilePath = v.pipe(WrittenPath, v.regex(/[^\\/]$/, "names a folder, not a file"));
const Path = v.pipe(WrittenPath, v.transform(plainPath));
const FilePath = v.pipe(WrittenFilePath, v.transform(plainPath));

const Files = v.pipe(
  v.custom<object>(isObject, "should be a set of paths, each with its file's text"),
  // valibot would drop these keys without a word.
  v.check(
    (files) => !["__proto__", "constructor", "prototype"].some((name) => Object.hasOwn(files, name)),
    "has a file named __proto__, constructor or prototype, which pdesk cannot seed",
  ),
  v.record(WrittenFilePath, v.string()),
  v.maxEntries(MOST_FILES, `is over the limit of ${MOST_FILES} files`),
  v.check(
    (files) => new Set(Object.keys(files).map(plainPath)).size === Object.keys(files).length,
    "names one file twice, in two spellings",
  ),
  v.transform((files) =>
    Object.fromEntries(
      Object.entries(files)
        .map(([path, content]) => [plainPath(path), content] as const)
        .sort(([one], [other]) => (one < other ? -1 : 1)),
    ),
  ),
);

export const TaskCheck = v.variant("type", [
  v.strictObject({
    type: described(
      v.literal("file-exists"),
      "A file is there. A name with no ending may also be a folder, and name/ must be one.",
    ),
    path: Path,
  }),
  v.strictObject({ type: described(v.literal("file-missing"), "Nothing is at that path."), path: Path }),
  v.strictObject({
    type: described(v.literal("file-contains"), "The file, of at most 64 MiB, has exactly that text in it."),
    path: FilePath,
    text: v.pipe(v.string(), v.nonEmpty("is empty, so every file would contain it")),
  }),
  v.strictObject({
    type: described(v.literal("file-unchanged"), "The file has the same bytes as at the start."),
    path: FilePath,
  }),
  v.strictObject({
    type: described(v.literal("command"), "The command, run by sh, ends in time with exit code 0."),
    command: v.pipe(text(30_000), v.excludes("\0", "holds a NUL character")),
    timeoutMs: v.optional(whole(1, DAY_MS), 60_000),
  }),
]);

export const CorpusTask = v.strictObject({
  id: described(
    v.pipe(
      text(100),
      // It names a folder of results, and `--only` takes a list of them.
      v.regex(/^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u, "should be letters, digits, dots, dashes and underscores"),
    ),
    "The task's name, in letters, digits, dots, dashes and underscores.",
  ),
  title: described(text(500), "The task in a few words. The agent does not see it."),
  prompt: described(
    text(100_000),
    "The request to the agent. pdesk also asks for a last line, `RESULT: done` or `RESULT: failed`, which decides nothing.",
  ),
  files: v.optional(
    described(
      Files,
      "The files that the agent starts with: each path with its text. A file that starts with #! is executable.",
    ),
    {},
  ),
  checks: v.optional(
    described(
      v.pipe(v.array(TaskCheck), v.maxLength(MOST_CHECKS, `is over the limit of ${MOST_CHECKS} checks`)),
      "The checks, which must all pass. A task needs one, or expectNoChange.",
    ),
    [],
  ),
  timeoutMs: v.optional(described(whole(1, DAY_MS), "The agent's time limit, in milliseconds."), 180_000),
  tags: v.optional(described(v.array(text(100)), "Labels of your own. The agent does not see them."), []),
  expectNoChange: v.optional(
    described(
      v.boolean(),
      "true if no file may change and none may be added. Content is compared, so a commit or an ignore rule hides nothing.",
    ),
    false,
  ),
  checkFiles: v.optional(
    described(
      Files,
      "Files that only command checks find, written as in `files`. The agent never sees them, but a repair is told what a failed command printed.",
    ),
    {},
  ),
  editable: v.optional(
    described(
      v.array(FilePath),
      "The files that the agent is meant to change. Any other code that a command check runs is used as it was at the start.",
    ),
    [],
  ),
});

export const CorpusFile = v.strictObject({
  $schema: v.optional(described(v.string(), "For your editor. pdesk ignores it.")),
  format: v.optional(described(v.literal(1), "The version of this file format.")),
  name: described(text(100), "The corpus's name in reports."),
  attempts: v.optional(described(whole(1, 10_000), "The attempts at each task, unless --k is given."), 3),
  tasks: described(
    v.pipe(
      v.array(CorpusTask),
      v.nonEmpty("is empty"),
      v.maxLength(MOST_TASKS, `is over the limit of ${MOST_TASKS} tasks`),
    ),
    "The tasks.",
  ),
});

export type TaskCheck = v.InferOutput<typeof TaskCheck>;
export type CommandCheck = Extract<TaskCheck, { type: "command" }>;
export type FileCheck = Exclude<TaskCheck, CommandCheck>;
export type CorpusTask = v.InferOutput<typeof CorpusTask>;
export type CorpusFile = v.InferOutput<typeof CorpusFile>;

export function seededText({ files }: CorpusTask, path: string): string | undefined {
  return Object.hasOwn(files, path) ? files[path] : undefined;
}

/** Whether a check passes before the agent has done anything. */
export function holdsAsSeeded(check: FileCheck, task: CorpusTask): boolean {
  const text = seededText(task, check.path);
  if (check.type === "file-unchanged") return true;
  if (check.type === "file-contains") return text?.includes(check.text) ?? false;
  const folder = check.path.replace(/\/?$/, "/");
  const exists = text !== undefined || Object.keys(task.files).some((path) => path.startsWith(folder));
  return exists === (check.type === "file-exists");
}
