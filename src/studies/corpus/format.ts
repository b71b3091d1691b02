import * as v from "valibot";
import { text, whole } from "../../record/formats/fields.ts";
import { isObject } from "../../system/json.ts";

const MOST_TASKS = 1000;
const MOST_FILES = 1000;
const MOST_CHECKS = 100;
const MOST_FOLDERS = 20;
const DAY_MS = 86_400_000;

/** One spelling for a path, whichever system it was written on. A slash at the end stays, as it means a folder. */
export function plainPath(path: string): string {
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
  v.strictObject({ type: v.literal("file-exists"), path: Path }),
  v.strictObject({ type: v.literal("file-missing"), path: Path }),
  v.strictObject({
    type: v.literal("file-contains"),
    path: FilePath,
    text: v.pipe(v.string(), v.nonEmpty("is empty, so every file would contain it")),
  }),
  v.strictObject({ type: v.literal("file-unchanged"), path: FilePath }),
  v.strictObject({
    type: v.literal("command"),
    command: v.pipe(text(30_000), v.excludes("\0", "holds a NUL character")),
    timeoutMs: v.optional(whole(1, DAY_MS), 60_000),
  }),
]);

export const CorpusTask = v.strictObject({
  id: v.pipe(
    text(100),
    // It names a folder of results, and `--only` takes a list of them.
    v.regex(/^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u, "should be letters, digits, dots, dashes and underscores"),
  ),
  title: text(500),
  prompt: text(100_000),
  files: v.optional(Files, {}),
  checks: v.optional(
    v.pipe(v.array(TaskCheck), v.maxLength(MOST_CHECKS, `is over the limit of ${MOST_CHECKS} checks`)),
    [],
  ),
  timeoutMs: v.optional(whole(1, DAY_MS), 180_000),
  tags: v.optional(v.array(text(100)), []),
  expectNoChange: v.optional(v.boolean(), false),
  /** Files that only `command` checks find. The agent never sees them. */
  checkFiles: v.optional(Files, {}),
  /** Files that the agent is meant to change. Any other code that a `command` check runs is used as seeded. */
  editable: v.optional(v.array(FilePath), []),
});

export const CorpusFile = v.strictObject({
  $schema: v.optional(v.string()),
  format: v.optional(v.literal(1)),
  name: text(100),
  attempts: v.optional(whole(1, 10_000), 3),
  tasks: v.pipe(
    v.array(CorpusTask),
    v.nonEmpty("is empty"),
    v.maxLength(MOST_TASKS, `is over the limit of ${MOST_TASKS} tasks`),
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
