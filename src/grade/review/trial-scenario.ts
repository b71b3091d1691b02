import { dirname, resolve } from "node:path";
import { Experiment } from "../../record/formats/experiment.ts";
import type { WebhookStep } from "../../record/formats/scenario-step.ts";
import type { Manifest } from "../../record/manifest.ts";
import { readStored } from "../../record/stored-json.ts";
import { RESULTS_FILES } from "../../record/trial-paths.ts";
import {
  readScenarioFile,
  type ScenarioSource,
  type TaskSource,
} from "../../serve/scenario/scenario-file.ts";
import { PdeskError, usageError } from "../../system/error.ts";

export interface FoundScenario {
  /** As `loadScenario` takes it. */
  name: string;
  source: ScenarioSource;
}

/** The scenario that a trial was made from. `given` is the user's word for it, and must be right. */
export async function scenarioOfTrial(
  folder: string,
  manifest: Manifest,
  given: string | undefined,
): Promise<FoundScenario | PdeskError> {
  const remedy = "Start `pdesk review` again with --scenario and the folder of its scenario.yaml.";
  if (given !== undefined) {
    const source = await readScenarioFile(given);
    if (source.config.name === manifest.scenario) return { name: given, source };
    const problem = `${folder} is a trial of ${manifest.scenario}, not of ${source.config.name}.`;
    return usageError("wrong_scenario", problem, remedy);
  }
  let damage: PdeskError | undefined;
  for (const name of placesOf(folder, manifest)) {
    try {
      const source = await readScenarioFile(name);
      if (source.config.name === manifest.scenario) return { name, source };
    } catch (error) {
      if (!(error instanceof PdeskError)) throw error;
      if (error.code !== "unknown_scenario") damage ??= error;
    }
  }
  const problem = `The app needs the sandbox of ${manifest.scenario}, and pdesk cannot find that scenario.`;
  return damage ?? usageError("unknown_scenario", problem, remedy);
}

/** The likeliest first. Results may have been moved, and an older trial has no `scenarioFile`. */
function placesOf(folder: string, { scenario, scenarioFile }: Manifest): string[] {
  const results = resolve(folder, "../..");
  const typed = readStored(resolve(results, RESULTS_FILES.experiment), Experiment, "Restore it.")?.command[1];
  return [
    ...(scenarioFile === undefined ? [] : [resolve(folder, scenarioFile)]),
    ...(typed === undefined ? [] : [typed, resolve(dirname(results), typed)]),
    scenario,
    ".",
  ];
}

export function webhookStepsOf({ config }: TaskSource): WebhookStep[] {
  return config.outcomes.flatMap(({ evidence = [] }) => evidence.flatMap(({ webhook }) => webhook ?? []));
}
