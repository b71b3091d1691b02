import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { isMap, isNode, isScalar, isSeq, type Pair } from "yaml";
import type { Files } from "../../record/app-survey.ts";
import { TASK_ID, type TaskConfig } from "../../record/formats/scenario.ts";
import { parseScenario } from "../../record/formats/scenario-parser.ts";
import { layOver } from "../../record/starter.ts";
import { taskPaths } from "../../serve/scenario/named-paths.ts";
import { pathFrom, type ScenarioSource } from "../../serve/scenario/scenario-file.ts";
import type { DraftResult } from "../../show/init.ts";
import { usageError, writeError } from "../../system/error.ts";
import type { JsonObject } from "../../system/json.ts";
import { orElse } from "../../system/or-else.ts";
import { yamlNodes } from "../../system/text/placed-data.ts";
import { readableYaml } from "./scenario-text.ts";

/** The top-level keys that cannot stand beside `tasks`. */
const OF_ONE_TASK = ["prompt", "reference", "wrong", "outcomes"];

type Added = NonNullable<DraftResult["task"]>;

/** A task that has been checked. Its paths are whole, or start from the folder of its files. */
export interface NewTask {
  config: TaskConfig & { id: string };
  files: Files;
}

/** The folder that holds a folder for each drafted task. */
export function tasksFolderOf({ config: { tasks }, folder }: ScenarioSource): string {
  return pathFrom(folder, typeof tasks === "string" ? tasks : "tasks");
}

/** Whether a task or a file has this name already. */
export function isTaken(source: ScenarioSource, id: string): boolean {
  const isSame = ({ config }: ScenarioSource["tasks"][number]): boolean =>
    (config.id ?? idOfOnlyTask(source.config.name)).toLowerCase() === id.toLowerCase();
  return source.tasks.some(isSame) || existsSync(join(tasksFolderOf(source), id));
}

function idOfOnlyTask(name: string): string {
  return TASK_ID.test(name) ? name : "main";
}

/** Throws where `addTask` could not edit the file, so that no agent is paid for a draft that has nowhere to go. */
export function requireRoomForTask(source: ScenarioSource, file: string): void {
  if (typeof source.config.tasks !== "string") editedFile(file, { id: "draft", prompt: "A request" });
}

/** Writes the task's folder, and then names it in scenario.yaml. If either fails, both are as they were. */
export function addTask(source: ScenarioSource, file: string, { config, files }: NewTask): Added {
  const { id, prompt } = config;
  const folder = join(tasksFolderOf(source), id);
  const hasOwnFile = typeof source.config.tasks === "string";
  const task = structuredClone(config);
  for (const { path, set } of taskPaths(task))
    set(relative(hasOwnFile ? folder : source.folder, pathFrom(folder, path)));
  const written = { ...task, outcomes: task.outcomes.map(withoutDefaults) };

  try {
    const edited = hasOwnFile ? undefined : editedFile(file, written);
    using undo = new DisposableStack();
    const above = mkdirSync(dirname(folder), { recursive: true });
    mkdirSync(folder);
    undo.defer(() => rmSync(above ?? folder, { recursive: true, force: true }));
    layOver(files, folder, new Date());
    if (edited) replaceFile(realpathSync(file), edited.bytes);
    else writeFileSync(join(folder, "task.yaml"), `${readableYaml(written)}\n`);
    undo.move();
    const shown = relative(".", hasOwnFile ? join(folder, "task.yaml") : file);
    return { id, prompt, folder: relative(".", folder), file: shown, earlier: edited?.earlier };
  } catch (error) {
    throw writeError(`the task to ${folder}`, error);
  }
}

function withoutDefaults(outcome: TaskConfig["outcomes"][number]): JsonObject {
  const isDefault = (value: unknown): boolean => value === false || Bun.deepEquals(value, []);
  return Object.fromEntries(Object.entries(outcome).filter(([, value]) => !isDefault(value)));
}

function replaceFile(file: string, bytes: Buffer): void {
  const spare = join(dirname(file), `.${basename(file)}.${process.pid}`);
  using _leftOver = { [Symbol.dispose]: () => rmSync(spare, { force: true }) };
  writeFileSync(spare, bytes, { mode: statSync(file).mode });
  renameSync(spare, file);
}

/** The file with one more task, in its own encoding and line ends. It is read again, to prove that no other key has changed. */
function editedFile(file: string, task: object): { bytes: Buffer; earlier: Added["earlier"] } {
  const raw = readFileSync(file);
  const encoding = raw[0] === 0xff ? "utf16le" : "utf8";
  const [, mark = "", saved = ""] = /^(\uFEFF?)(.*)$/s.exec(raw.toString(encoding)) ?? [];
  const text = saved.replaceAll("\r\n", "\n").replace(/(?<!\n)$/, "\n");
  const before = parseScenario(text, file).config;
  const earlier = before.tasks ? undefined : before.outcomes.length > 0 ? "moved" : "commented out";
  const id = idOfOnlyTask(before.name);
  const after = earlier ? asSuite(text, task, earlier === "moved" ? id : undefined) : withOneMore(text, task);

  const { prompt, reference, wrong, outcomes, tasks, ...shared } = before;
  const kept = earlier === "moved" ? [{ id, prompt, reference, wrong, outcomes }] : (tasks ?? []);
  const wanted = JSON.stringify({ ...shared, tasks: [...kept, task] });
  const isFaithful = (): boolean =>
    Bun.deepEquals(parseScenario(after, file).config, parseScenario(wanted, file).config);
  if (!orElse(isFaithful, false))
    throw usageError(
      "bad_scenario",
      `pdesk cannot add a task to ${file} as it is laid out.`,
      "Write its tasks as a plain list under `tasks`, or name a folder there.",
    );
  const ends = saved.includes("\r\n") ? after.replaceAll("\n", "\r\n") : after;
  return { bytes: Buffer.from(mark + ends, encoding), earlier };
}

function withOneMore(text: string, task: object): string {
  const list = yamlNodes(text).get("tasks", true);
  const last = isSeq(list) ? list.items.at(-1) : undefined;
  if (!isSeq(list) || !isNode(last) || !list.range || !last.range) return text;
  const insert = (at: number, more: string): string => text.slice(0, at) + more + text.slice(at);
  if (list.flow) return insert(last.range[1], `, ${JSON.stringify(task)}`);
  const indent = " ".repeat(list.range[0] - lineStart(text, list.range[0]));
  return insert(lineEnd(text, last.range[1]), indented(`${readableYaml([task])}\n`, indent));
}

/** The one task's keys move, with the comments above them, into a list at the end. With no `id` they are commented out. */
function asSuite(text: string, task: object, id: string | undefined): string {
  const { contents } = yamlNodes(text);
  const pairs: Pair[] = isMap(contents) ? contents.items : [];
  let [rest, moved, done] = ["", "", 0];
  for (const { key, value } of pairs) {
    if (!isScalar(key) || !key.range || !OF_ONE_TASK.includes(String(key.value))) continue;
    let start = lineStart(text, key.range[0]);
    // The comments at the very top are about the file.
    let above = start;
    while (above > done && text[lineStart(text, above - 1)] === "#") above = lineStart(text, above - 1);
    if (id !== undefined && above > 0) start = above;
    const end = lineEnd(text, (isNode(value) && value.range?.[1]) || key.range[1]);
    const lines = text.slice(start, end);
    rest += text.slice(done, start) + (id === undefined ? indented(lines, "# ") : "");
    moved += indented(lines, "    ");
    done = end;
  }
  const first = id === undefined ? "" : `  - ${readableYaml({ id })}\n${moved}`;
  rest += text.slice(done);
  return `${rest}${rest.endsWith("\n\n") ? "" : "\n"}tasks:\n${first}${indented(`${readableYaml([task])}\n`, "  ")}`;
}

function indented(lines: string, by: string): string {
  return lines
    .split("\n")
    .map((line) => line && by + line)
    .join("\n");
}

function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

/** Just past the line break of the line on which a node ends. */
function lineEnd(text: string, end: number): number {
  return text.indexOf("\n", end - 1) + 1;
}
