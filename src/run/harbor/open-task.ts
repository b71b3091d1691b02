import { dirname, join, resolve } from "node:path";
import { version } from "../../../package.json";
import { HarborTask, IN_CONTAINER } from "../../record/formats/harbor.ts";
import { parseMode } from "../../record/formats/mode.ts";
import { readStored } from "../../record/stored-json.ts";
import type { ScenarioArm } from "../../serve/scenario/arms.ts";
import { resolveArms } from "../../serve/scenario/arms.ts";
import { type LoadedScenario, loadScenario } from "../../serve/scenario/load.ts";
import { type ScenarioTask, taskOf } from "../../serve/scenario/tasks.ts";
import { environmentError, usageError } from "../../system/error.ts";
import type { Builtins } from "../builtin.ts";
import { noArms, testsPackages, UNASSIGNED } from "../builtin.ts";

const EXPORT_AGAIN = "Export the tasks again.";

/** What a step in a container is started with. */
export interface StepRequest {
  /** The task's `pdesk-task.json`. */
  file: string;
  /** Stands for `/`. */
  root: string;
  builtins: Builtins;
  signal: AbortSignal;
  now(): number;
}

export function pathIn(
  { root }: StepRequest,
  place: (typeof IN_CONTAINER)[keyof typeof IN_CONTAINER],
): string {
  return resolve(join(root, place));
}

/** The arm of an exported task. It refuses one that is not what was exported. */
export async function openTask({
  file,
  builtins,
}: StepRequest): Promise<{ exported: HarborTask; arm: ScenarioArm; task: ScenarioTask }> {
  const exported = readStored(file, HarborTask, EXPORT_AGAIN);
  if (!exported) throw usageError("no_task", `There is no file ${file}.`, "`pdesk export harbor` writes it.");
  if (exported.inputs.digests.pdesk !== version) {
    const problem = `The task was exported by pdesk ${exported.inputs.digests.pdesk}, and this is ${version}.`;
    throw environmentError("other_version", problem, "Give --binary a pdesk of the version that exports.");
  }
  const name = /^files(\/|$)/.test(exported.scenario)
    ? resolve(dirname(file), exported.scenario)
    : exported.scenario;
  const [arm] = await armsToExport(await loadScenario(name, { builtins }), [exported.arm], builtins);
  if (arm?.scenario.corpus.digest === exported.docsDigest)
    return { exported, arm, task: taskOf(arm.scenario, exported.task) };
  throw environmentError("other_docs", "The task's docs are not those that were exported.", EXPORT_AGAIN);
}

/** The prompt, and where to put the app. In a container an agent may write anywhere, and only that folder is graded. */
export function instructionFor(prompt: string, { starter }: ScenarioTask): string {
  return `${prompt}\n\n${starter ? "The project is" : "Put the app"} in the current folder, ${IN_CONTAINER.app}.`;
}

/** The arms that `words` name, as `run` would have them. */
export async function armsToExport(
  scenario: LoadedScenario,
  words: readonly string[] | undefined,
  builtins: Builtins,
): Promise<ScenarioArm[]> {
  if (!testsPackages(scenario, builtins)) return await resolveArms(scenario, words);
  if (words && words.join() !== UNASSIGNED) throw noArms(scenario);
  return [{ name: UNASSIGNED, mode: parseMode("none"), scenario, env: {} }];
}
