import { type JsonSchema, toJsonSchema } from "@valibot/to-json-schema";
import type { KeyPath } from "../../system/json.ts";
import { type ParsedYaml, parseSettingsFile } from "../../system/text/yaml-file.ts";
import { type ScenarioConfig, ScenarioFile, type TaskConfig, TaskFile } from "./scenario.ts";

export type ParsedScenario = ParsedYaml<ScenarioConfig>;

export function parseScenario(text: string, name: string): ParsedScenario {
  const parsed = parseSettingsFile(text, name, {
    code: "bad_scenario",
    schema: ScenarioFile,
    jsonSchema: scenarioJsonSchema,
    howToStart: "Run `pdesk init` for a file to start from.",
  });
  checkCombinations(parsed);
  checkTasks(parsed);
  return parsed;
}

export function parseTask(text: string, name: string): ParsedYaml<TaskConfig> {
  const parsed = parseSettingsFile(text, name, {
    code: "bad_scenario",
    schema: TaskFile,
    jsonSchema: () => toJsonSchema(TaskFile, { ignoreActions: ["check"] }),
    howToStart: "Give the task a prompt and outcomes.",
  });
  checkOutcomes(parsed.config.outcomes, [], parsed.mistake);
  return parsed;
}

function checkCombinations({ config: { docs, api }, mistake }: ParsedScenario): void {
  if (docs && [docs.folder, docs.site].filter(Boolean).length !== 1) {
    throw mistake(
      ["docs"],
      "needs exactly one of folder and site",
      "Use folder for Markdown, site for HTML.",
    );
  }
  if (api?.mock && (api.upstream || api.command)) {
    throw mistake(["api", "mock"], "cannot stand beside upstream or command", "Remove one of them.");
  }
  if (api?.files && !api.command) {
    throw mistake(["api", "files"], "has no command to run in it", "Add api.command, or remove api.files.");
  }
}

function checkTasks({ config, mistake }: ParsedScenario): void {
  const { prompt, tasks, outcomes, arms = [] } = config;
  if (tasks === undefined) {
    const remedy = "Write the request given to the agent, or list several under `tasks`.";
    if (prompt === undefined) throw mistake(["prompt"], "is missing", remedy);
    checkOutcomes(outcomes, [], mistake);
    return;
  }
  const ofTask =
    outcomes.length > 0 ? "outcomes" : (["prompt", "reference", "wrong"] as const).find((key) => config[key]);
  if (ofTask) throw mistake([ofTask], "cannot stand beside tasks", "Move it into a task.");
  const ofBuiltin = (["grader", "runtimePrompt"] as const).find((key) => config[key]);
  if (ofBuiltin) throw mistake([ofBuiltin], "is for a scenario of one task", "Remove it, or remove tasks.");
  const asking = arms.findIndex((arm) => typeof arm !== "string" && arm.prompt !== undefined);
  if (asking !== -1)
    throw mistake(
      ["arms", asking, "prompt"],
      "would replace the request of every task",
      "Give the arm a hint.",
    );
  for (const [index, task] of (typeof tasks === "string" ? [] : tasks).entries())
    checkOutcomes(task.outcomes, ["tasks", index], mistake);
}

function checkOutcomes(
  outcomes: TaskConfig["outcomes"],
  task: KeyPath,
  mistake: ParsedScenario["mistake"],
): void {
  const ids = new Set<number>();
  for (const [index, { id = index + 1, pages, facts }] of outcomes.entries()) {
    const key = [...task, "outcomes", index];
    if (ids.has(id)) throw mistake([...key, "id"], `repeats ${id}`, "Give each outcome its own number.");
    ids.add(id);
    if (pages.length === 0 && facts.some((fact) => typeof fact === "string"))
      throw mistake([...key, "pages"], "is missing", "List the pages that carry the outcome's facts.");
  }
}

/** The published JSON Schema of scenario.yaml. Draft 7 is what YAML editors support best. */
export function scenarioJsonSchema(): JsonSchema {
  return toJsonSchema(ScenarioFile, { target: "draft-07", ignoreActions: ["check"] });
}
