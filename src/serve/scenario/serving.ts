import { requestIn } from "../../record/formats/experiment.ts";
import { type Mode, parseMode } from "../../record/formats/mode.ts";
import { readManifest } from "../../record/manifest.ts";
import { trialFolderOf } from "../../record/trial-paths.ts";
import { usageError } from "../../system/error.ts";
import { readPromptFile } from "../sandbox/prompt-file.ts";
import type { ScenarioArm } from "./arms.ts";
import { type LoadedScenario, type LoadOptions, loadScenario } from "./load.ts";
import { type ScenarioTask, taskOf } from "./tasks.ts";

export interface ServingRequest extends LoadOptions {
  scenario: string;
  task: string | undefined;
  /** Never beside `arm`. */
  mode: string | undefined;
  arm: string | undefined;
  runtimeMcp: boolean | undefined;
  promptFile: string | undefined;
  /** The log of a trial that may be resumed. */
  log: string | undefined;
}

export interface Serving {
  scenario: LoadedScenario;
  task: ScenarioTask;
  mode: Mode;
  arm: ScenarioArm | undefined;
  runtimeMcp: boolean;
  prompt: string | undefined;
}

/** The configuration that is asked for, or with neither a mode nor an arm, the one that the trial recorded. */
export async function chooseServing(request: ServingRequest): Promise<Serving> {
  const { log, promptFile } = request;
  const recorded = log ? readManifest(trialFolderOf(log)) : undefined;
  const isResumed = (request.mode ?? request.arm) === undefined;
  const runtimeMcp = request.runtimeMcp ?? (isResumed && recorded?.runtimeMcp === true);
  const armName = request.arm ?? (isResumed && !runtimeMcp ? recorded?.arm : undefined);
  const modeName = request.mode ?? recorded?.mode ?? (runtimeMcp || armName ? "none" : undefined);
  if (modeName === undefined)
    throw usageError(
      "no_mode",
      "No docs mode was given.",
      "Pass --docs-mode html (the control) or --docs-mode full.",
    );
  const plain = parseMode(modeName);
  const brief = promptFile === undefined ? undefined : readPromptFile(promptFile);

  const loaded = await loadScenario(request.scenario, request);
  const arm =
    armName === undefined || (isResumed && armName === modeName)
      ? undefined
      : await (await import("./arms.ts")).resolveArm(loaded, armName);
  const { scenario = loaded, mode = plain } = arm ?? {};
  if (scenario.installs)
    throw usageError(
      "arm_installs",
      `The arm ${armName} installs skills or instructions, and \`serve\` starts no agent to install them for.`,
      `Use \`pdesk run\`, or install them yourself and pass --docs-mode ${mode.name}.`,
    );
  const task = taskOf(
    scenario,
    request.task ?? (recorded?.scenario === scenario.name ? recorded.task : undefined),
  );
  const isOwn = !isResumed && arm && (arm.prompt ?? arm.hint) !== undefined;
  return {
    scenario,
    task,
    mode,
    arm,
    runtimeMcp,
    prompt: isOwn ? requestIn(arm, brief ?? task.prompt) : brief,
  };
}
