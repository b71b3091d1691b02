import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import * as v from "valibot";
import { foldersIn } from "../../system/folders-below.ts";
import { asObject, parseJson } from "../../system/json.ts";
import { readTextFile } from "../../system/text/text-file.ts";
import { HARBOR_FILES, HarborGrade, HarborTask, IN_CONTAINER } from "../formats/harbor.ts";
import { damagedError, readStored } from "../stored-json.ts";

const Words = v.nullish(v.string());
const Amount = v.nullish(v.number());
const Exception = v.nullish(v.object({ exception_type: v.string(), exception_message: Words }));

/** Harbor leaves out of `config.json` whatever is at its default. */
const Config = v.looseObject({
  task: v.nullish(v.object({ path: Words, name: Words })),
  agent: v.nullish(v.looseObject({ name: Words, import_path: Words, model_name: Words })),
  environment: v.nullish(v.object({ type: Words, import_path: Words })),
  job_id: Words,
});

const Result = v.object({
  task_name: v.string(),
  task_checksum: Words,
  config: v.nullish(Config),
  agent_info: v.nullish(
    v.object({ name: Words, version: Words, model_info: v.nullish(v.object({ name: Words })) }),
  ),
  /** Its input tokens take in those of the cache. */
  agent_result: v.nullish(v.object({ n_input_tokens: Amount, n_output_tokens: Amount, cost_usd: Amount })),
  verifier_result: v.nullish(v.object({ rewards: v.nullish(v.record(v.string(), v.number())) })),
  exception_info: Exception,
  started_at: Words,
  finished_at: Words,
  agent_execution: v.nullish(v.object({ started_at: Words, finished_at: Words })),
  step_results: v.nullish(v.array(v.object({ exception_info: Exception }))),
});

export type HarborResult = v.InferOutput<typeof Result>;

/** One trial's folder in a job of Harbor's. */
export interface HarborTrial {
  folder: string;
  /** Without its organization. */
  taskName: string;
  config: v.InferOutput<typeof Config>;
  /** Absent while it runs, and if Harbor was killed. */
  result?: HarborResult;
  trajectory?: string;
  /** These three are there only for a task that pdesk exported. */
  task?: HarborTask;
  grade?: HarborGrade;
  log?: string;
}

/** The trials of a job, in the order of their names. Any other folder has none. */
export function harborTrialsIn(job: string): string[] {
  return foldersIn(job).filter(isHarborTrial);
}

export function isHarborJob(folder: string): boolean {
  return foldersIn(folder).some(isHarborTrial);
}

/** A job has files of the same two names. A trial whose files are damaged must still be met, so that it leaves no gap. */
function isHarborTrial(folder: string): boolean {
  const says = (name: string, key: string): boolean => key in asObject(parseJson(textIn(folder, name)));
  return (
    (/__\w+$/.test(folder) && ["trial.log", "agent"].some((name) => existsSync(join(folder, name)))) ||
    says("config.json", "trial_name") ||
    says("result.json", "task_name")
  );
}

export function readHarborTrial(folder: string): HarborTrial {
  const result = harborFile(folder, "result.json", Result);
  const config = result?.config ?? harborFile(folder, "config.json", Config) ?? {};
  const named = result?.task_name ?? config.task?.name ?? config.task?.path ?? basename(folder);
  const graded = join(folder, "verifier", HARBOR_FILES.graded);
  const records = [graded, join(folder, "artifacts", IN_CONTAINER.record)];
  const recorded = (name: string): string | undefined =>
    records.map((record) => join(record, name)).find((path) => existsSync(path));
  const [task, trajectory] = [recorded(HARBOR_FILES.task), join(folder, "agent", "trajectory.json")];
  return {
    ...{ folder, config, result },
    taskName: named.split(/[/\\]/).findLast(Boolean) ?? named,
    trajectory: existsSync(trajectory) ? trajectory : undefined,
    task: task === undefined ? undefined : readStored(task, HarborTask, remedyFor(folder)),
    grade: readStored(join(graded, HARBOR_FILES.grade), HarborGrade, remedyFor(folder)),
    log: recorded(HARBOR_FILES.log),
  };
}

/** The job's own id and `-k`, where its files say them. */
export function harborJobIn(job: string): { id?: unknown; attempts?: unknown } {
  const [result, config] = ["result.json", "config.json"].map((name) =>
    asObject(parseJson(textIn(job, name))),
  );
  return { id: result?.id, attempts: config?.n_attempts };
}

/** A kill can leave an empty file, which Harbor too takes for none. */
function harborFile<Schema extends v.GenericSchema>(
  folder: string,
  name: string,
  schema: Schema,
): v.InferOutput<Schema> | undefined {
  const text = textIn(folder, name);
  if (text.trim() === "") return undefined;
  const read = v.safeParse(schema, parseJson(text));
  if (read.success) return read.output;
  throw damagedError(join(folder, name), read.issues[0], remedyFor(folder));
}

function textIn(folder: string, name: string): string {
  const path = join(folder, name);
  return existsSync(path) ? readTextFile(path, "Harbor's file", 256) : "";
}

function remedyFor(folder: string): string {
  return `Restore it, or remove ${folder} and resume the job.`;
}
