import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import * as v from "valibot";
import { EVAL_DATA } from "../../serve/scenario/scenario-file.ts";
import { type PdeskError, usageError } from "../../system/error.ts";
import { asArray, asObject, asText, isObject, type KeyPath, KINDS } from "../../system/json.ts";
import { readPlaced } from "../../system/text/placed-data.ts";
import { isStream, readTextFile } from "../../system/text/text-file.ts";
import { CorpusFile, CorpusTask, type FileCheck, holdsAsSeeded, TaskCheck } from "./format.ts";
import { pathList, type TaskWarning, warningText } from "./messages.ts";
import { syntaxErrorIn } from "./programs.ts";
import { dependenciesOfChecks } from "./scripts/guards.ts";

const BUILT_IN = ["core", "holdout"];
const LIMIT_MIB = 16;

interface TaskCorpus {
  name: string;
  attempts: number;
  tasks: CorpusTask[];
  /** Of the content, so that neither layout nor a default that is spelt out changes it. */
  digest: string;
  warnings: string[];
  /** Absolute. Undefined for a built-in corpus, and one that came through a pipe. */
  file: string | undefined;
}

/** A built-in name always means the built-in corpus, so that published numbers mean one thing. ./core is a file. */
export function loadTaskCorpus(nameOrFile: string): TaskCorpus {
  const builtIn = BUILT_IN.includes(nameOrFile);
  const file = builtIn ? join(EVAL_DATA, "corpora", `${nameOrFile}.yaml`) : nameOrFile;
  if (!existsSync(file)) {
    const remedy = `Give the path of a JSON or YAML file, or one of: ${BUILT_IN.join(", ")}.`;
    throw usageError("unknown_corpus", `There is no corpus "${nameOrFile}".`, remedy);
  }
  const { name, attempts, tasks } = parseCorpus(readTextFile(file, "the corpus", LIMIT_MIB), file);
  return {
    name,
    attempts,
    tasks,
    digest: Bun.SHA256.hash(JSON.stringify({ name, attempts, tasks }), "hex"),
    warnings: tasks.flatMap((task) => warningsAbout(task).map((warning) => warningText(task.id, warning))),
    file: builtIn || isStream(file) ? undefined : resolve(file),
  };
}

/** The last line is not itself a claim, so an agent that only echoes its prompt has made none. */
export function promptOf(task: CorpusTask): string {
  const claim =
    "End your reply with a line of its own: `RESULT: done` if you did what was asked, or `RESULT: failed` if you did not.";
  return `${task.prompt.trim()}\n\n${claim}`;
}

type Mistake = [key: KeyPath, problem: string, remedy: string];

const REPEATED_ID: Mistake = [
  ["id"],
  "is also that of an earlier task",
  "Give each task its own id, differing in more than case.",
];
const MANUAL = "docs/reference/files.md describes each field.";

/** Throws exit 2 at the first mistake, naming its line, task and field. */
function parseCorpus(text: string, file: string): CorpusFile {
  const syntax = /\.ya?ml$/i.test(file) ? "yaml" : "json";
  const { data, placeOf } = readPlaced(text, file, "bad_corpus", { syntax });
  const refuse = ([key, problem, remedy]: Mistake): PdeskError =>
    usageError("bad_corpus", `${placeOf(key)}: ${fieldOf(data, key)} ${problem}.`, remedy);
  if (!isObject(data)) throw refuse([[], "is not a corpus", 'Write it as {"name": …, "tasks": […]}.']);

  const result = v.safeParse(CorpusFile, data);
  // A misspelt key is also reported as a missing one, and the misspelling is the more useful half.
  if (!result.success)
    throw refuse(explain(result.issues.find(({ expected }) => expected === "never") ?? result.issues[0]));

  const ids = new Set<string>();
  for (const [index, task] of result.output.tasks.entries()) {
    const [mistake] = ids.has(folded(task.id)) ? [REPEATED_ID] : mistakesIn(task);
    if (mistake) throw refuse([["tasks", index, ...mistake[0]], mistake[1], mistake[2]]);
    ids.add(folded(task.id));
  }
  return result.output;
}

function* mistakesIn(task: CorpusTask): Generator<Mistake> {
  const { files, checkFiles, checks, editable, expectNoChange } = task;
  if (checks.length === 0 && !expectNoChange)
    yield [["checks"], "is missing or empty, so nothing could fail", "Add a check, or set expectNoChange."];

  const paths = Object.entries({ files, checkFiles }).flatMap(([field, listed]) =>
    Object.keys(listed).map((path) => ({ key: [field, path], name: folded(path) })),
  );
  const folders = new Set(
    paths.flatMap(({ name }) => [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index))),
  );
  const seen = new Set<string>();
  for (const { key, name } of paths) {
    if (folders.has(name)) yield [key, "is a file, and also the folder of another", "Rename one of them."];
    if (seen.has(name))
      yield [key, "is given twice", "Give each file a name that differs in more than case."];
    seen.add(name);
  }

  for (const [index, check] of checks.entries()) {
    if (check.type === "file-unchanged" && !Object.hasOwn(files, check.path))
      yield [["checks", index, "path"], `names ${check.path}, which is not seeded`, "Add it to files."];
    const syntax = check.type === "command" && syntaxErrorIn(check.command);
    if (syntax)
      yield [["checks", index, "command"], `is not valid sh: ${syntax}`, "Check its quotes and brackets."];
  }
  for (const [index, path] of editable.entries()) {
    if (
      !Object.hasOwn(files, path) &&
      !dependenciesOfChecks(task).guards.some((guard) => guard.path === path)
    )
      yield [["editable", index], `names ${path}, which is not seeded`, "Add it to files."];
  }
  const unclear = dependenciesOfChecks(task).guards.flatMap(({ path, role }) => (role ? [] : path));
  if (unclear.length > 0)
    yield [
      ["editable"],
      `is needed: a command check runs ${pathList(unclear)}, and nothing says whether that is the work or judges it`,
      'List under "editable" every file that the agent may change, or add a file-unchanged check for each that it may not.',
    ];
}

/** As a disk that ignores case and accents' forms would see it, so that a corpus means the same everywhere. */
function folded(name: string): string {
  return name.normalize().toLowerCase();
}

function explain(issue: v.BaseIssue<unknown>): Mistake {
  const steps = issue.path ?? [];
  const key = steps.map((step) => step.key as string | number);
  const types = TaskCheck.options.map(({ entries }) => entries.type.literal);
  if (issue.expected === "never") {
    const { type } = asObject(steps.at(-1)?.input);
    const check = TaskCheck.options.find(({ entries }) => entries.type.literal === type);
    const { entries } = key.length === 1 ? CorpusFile : key.length === 3 ? CorpusTask : (check ?? CorpusTask);
    return [key, "is not a known key", `Use one of: ${Object.keys(entries).join(", ")}.`];
  }
  if (issue.type === "variant" && key.at(-1) === "type") {
    const problem =
      issue.input === undefined ? "is missing" : `is ${shown(issue)}, which is no type of check`;
    return [key, problem, `Use one of: ${types.join(", ")}.`];
  }
  if (issue.kind === "validation" || issue.type === "custom") return [key, issue.message, MANUAL];
  if (issue.input === undefined) return [key, "is missing", MANUAL];
  return [key, `should be ${KINDS[issue.expected ?? ""] ?? issue.expected}, not ${shown(issue)}`, MANUAL];
}

function shown({ received, input }: v.BaseIssue<unknown>): string {
  return KINDS[received] ?? (isObject(input) ? "a set of keys" : received.slice(0, 60));
}

/** Such as `task "fix-bug": checks[0].path`. */
function fieldOf(data: unknown, key: KeyPath): string {
  const [top, index, ...rest] = key;
  if (top !== "tasks" || typeof index !== "number") return written(key) || "the file";
  const id = asText(asObject(asArray(asObject(data).tasks)[index]).id);
  const task = id ? `task ${JSON.stringify(id.slice(0, 100))}` : `task ${index + 1}`;
  return rest.length === 0 ? task : `${task}: ${written(rest)}`;
}

function written(key: KeyPath): string {
  const steps = key.map((step) => {
    if (typeof step === "number") return `[${step}]`;
    return /^\w{1,100}$/.test(step) ? `.${step}` : `[${JSON.stringify(step.slice(0, 100))}]`;
  });
  return steps.join("").replace(/^\./, "");
}

function warningsAbout(task: CorpusTask): TaskWarning[] {
  const onFiles = task.checks.filter((check): check is FileCheck => check.type !== "command");
  const unmet = onFiles.find((check) => !holdsAsSeeded(check, task));
  const warnings = scriptWarnings(task);
  if (task.expectNoChange && unmet) warnings.push({ code: "cannot_pass", check: unmet });
  if (!task.expectNoChange && !unmet && onFiles.length === task.checks.length)
    warnings.push({ code: "needs_no_work" });
  if (task.timeoutMs < 1000) warnings.push({ code: "short_timeout", timeoutMs: task.timeoutMs });
  return warnings;
}

function scriptWarnings(task: CorpusTask): TaskWarning[] {
  const undeclared = dependenciesOfChecks(task).guards.filter(
    ({ path, declared }) => !declared && Object.hasOwn(task.files, path),
  );
  const isChecked = (path: string): boolean =>
    task.checks.some((check) => "path" in check && check.path === path);
  return (["judge", "subject"] as const).flatMap((wanted): TaskWarning[] => {
    const paths = undeclared.flatMap(({ path, role }) =>
      role === wanted && (role === "judge" || !isChecked(path)) ? path : [],
    );
    return paths.length > 0 ? [{ code: `editable_${wanted}`, paths }] : [];
  });
}
