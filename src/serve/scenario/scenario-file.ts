import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import * as v from "valibot";
import {
  MOST_TASKS,
  type ScenarioConfig,
  ScenarioFile,
  TASK_ID,
  type TaskConfig,
  TaskFile,
} from "../../record/formats/scenario.ts";
import { listOf } from "../../record/formats/scenario-fields.ts";
import { isFolder, isInside } from "../../system/disk-paths.ts";
import { usageError } from "../../system/error.ts";
import type { KeyPath } from "../../system/json.ts";
import { readTextFile } from "../../system/text/text-file.ts";
import { parseYaml } from "../../system/text/yaml.ts";
import type { ParsedYaml } from "../../system/text/yaml-file.ts";

export const SCENARIO_FILE = "scenario.yaml";
export const EVAL_DATA = join(import.meta.dir, Bun.isStandaloneExecutable ? "." : "../../..", "eval-data");

/** What a file that a person wrote says, and where its paths lead. */
export interface Source<Config> extends ParsedYaml<Config> {
  /** The folder of its file. */
  folder: string;
  /** The whole path of what a key names. It is a mistake if there is no such thing. */
  onDisk(key: KeyPath, path: string, kind: "file" | "folder"): string;
}

export interface TaskSource extends Source<TaskConfig> {
  /** Its task.yaml, where it is not written in scenario.yaml. */
  file?: string;
}

export interface ScenarioSource extends Source<ScenarioConfig> {
  /** Its files are then inside the binary, where only pdesk can read them. */
  builtIn: boolean;
  /** The whole path of its scenario.yaml, unless it is built in. */
  file?: string;
  /** Those of a suite each have an id. A scenario with a top-level prompt is one task with none. */
  tasks: TaskSource[];
}

/** The parser that finds a user's mistakes by line takes a quarter of the start, and a built-in file has none. */
const parser = (): Promise<typeof import("../../record/formats/scenario-parser.ts")> =>
  import("../../record/formats/scenario-parser.ts");

/** A scenario.yaml by its folder, its own path, or the name of a built-in one. */
export async function readScenarioFile(name: string): Promise<ScenarioSource> {
  const file = locateScenario(name);
  const builtIn = file.startsWith(EVAL_DATA);
  const text = readTextFile(file, "the scenario", 1);
  const parsed = builtIn
    ? parseBuiltIn(ScenarioFile, text, file)
    : (await parser()).parseScenario(text, file);
  const source = { ...sourceOf(parsed, file), builtIn };
  const tasks = await readTasks(source, file);
  const ids = new Set<string | undefined>();
  for (const { config, mistake } of tasks) {
    if (ids.has(config.id?.toLowerCase()))
      throw mistake(["id"], `repeats ${config.id}`, "Give each task its own id.");
    ids.add(config.id?.toLowerCase());
  }
  return { ...source, tasks, file: builtIn ? undefined : resolve(file) };
}

/** Where a path that is written in a file of `folder` leads. */
export function pathFrom(folder: string, path: string): string {
  return resolve(folder, path.replaceAll("\\", "/").replace(/^~(?=\/)/, homedir()));
}

export function sourceOf<Config>({ config, mistake }: ParsedYaml<Config>, file: string): Source<Config> {
  const folder = resolve(dirname(file));
  return {
    ...{ config, mistake, folder },
    onDisk(key, path, kind) {
      const full = pathFrom(folder, path);
      if (existsSync(full) && isFolder(full) === (kind === "folder")) return full;
      const remedy = `Give a path from the folder of ${basename(file)}.`;
      throw mistake(key, `names ${path}, and there is no such ${kind}`, remedy);
    },
  };
}

function parseBuiltIn<Schema extends v.GenericSchema>(
  schema: Schema,
  text: string,
  file: string,
): ParsedYaml<v.InferOutput<Schema>> {
  return {
    config: v.parse(schema, parseYaml(text)),
    mistake: (key, problem, remedy) =>
      usageError("bad_scenario", `${file}: ${key.join(".")} ${problem}.`, remedy),
  };
}

async function readTasks(source: Omit<ScenarioSource, "tasks">, file: string): Promise<TaskSource[]> {
  const { tasks, prompt = "", reference, wrong, outcomes } = source.config;
  const writtenAt = (place: KeyPath, config: TaskConfig): TaskSource =>
    sourceOf({ config, mistake: (key, ...rest) => source.mistake([...place, ...key], ...rest) }, file);
  if (tasks === undefined) return [writtenAt([], { prompt, reference, wrong, outcomes })];
  return typeof tasks === "string"
    ? await readTaskFolders(source, tasks)
    : tasks.map((task, index) => writtenAt(["tasks", index], task));
}

/** In the order of their names. A folder whose task.yaml is misnamed would otherwise drop out of the suite unseen. */
async function readTaskFolders(source: Omit<ScenarioSource, "tasks">, path: string): Promise<TaskSource[]> {
  const { builtIn, mistake } = source;
  const root = source.onDisk(["tasks"], path, "folder");
  const names = readdirSync(root)
    .filter((name) => !/^[._]/.test(name) && isFolder(join(root, name)))
    .sort(new Intl.Collator("en", { numeric: true }).compare);
  if (names.length > MOST_TASKS)
    throw mistake(["tasks"], `has more than ${MOST_TASKS} tasks`, "Split the suite.");
  const tasks: TaskSource[] = [];
  const others: string[] = [];
  for (const name of names) {
    const found = readdirSync(join(root, name)).find((each) => /^task\.ya?ml$/i.test(each));
    if (found === undefined) {
      others.push(name);
      continue;
    }
    const file = join(root, name, found);
    const text = readTextFile(file, "the task", 1);
    const shown = relative(".", file);
    const task = sourceOf(
      builtIn ? parseBuiltIn(TaskFile, text, file) : (await parser()).parseTask(text, shown),
      file,
    );
    const { id = name } = task.config;
    if (!TASK_ID.test(id))
      throw task.mistake(
        ["id"],
        `is missing, and "${name}" cannot be one`,
        "Give up to 60 letters, digits and hyphens.",
      );
    tasks.push({ ...task, file, config: { ...task.config, id } });
  }
  const named = [source, ...tasks].flatMap(({ folder, config: { starter, reference, wrong } }) =>
    [starter, reference, wrong].flatMap(listOf).map((each) => pathFrom(folder, each)),
  );
  const stray = others.find((name) => !named.some((each) => isInside(join(root, name), each)));
  if (stray === undefined && tasks.length > 0) return tasks;
  throw mistake(
    ["tasks"],
    `names ${path}, ${stray === undefined ? "which holds no folder with a" : `whose folder ${stray} has no`} task.yaml`,
    "Give each task a folder with a task.yaml. A folder whose name starts with _ is skipped.",
  );
}

/** The path of the scenario.yaml that a name stands for. */
export function locateScenario(name: string): string {
  const own = [
    join(name, SCENARIO_FILE),
    join(name, "scenario.yml"),
    ...(/\.(ya?ml|json)$/i.test(name) ? [name] : []),
  ];
  const builtIn = readdirSync(EVAL_DATA).filter((entry) => existsSync(join(EVAL_DATA, entry, SCENARIO_FILE)));
  // A built-in name always means the built-in scenario, so that published numbers mean one thing. ./NAME is a folder.
  const found = builtIn.includes(name)
    ? join(EVAL_DATA, name, SCENARIO_FILE)
    : own.find((path) => existsSync(path));
  if (found) return found;
  const remedy = `Give a folder that holds a ${SCENARIO_FILE} (\`pdesk init\` writes one), or one of: ${builtIn.join(", ")}.`;
  throw usageError("unknown_scenario", `There is no scenario "${name}".`, remedy);
}
