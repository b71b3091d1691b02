import { type ParsedYaml, parseSettingsFile } from "../../system/text/yaml-file.ts";
import { type ScenarioConfig, ScenarioFile } from "./scenario.ts";
import { scenarioJsonSchema } from "./scenario-schema.ts";

export type ParsedScenario = ParsedYaml<ScenarioConfig>;

export function parseScenario(text: string, name: string): ParsedScenario {
  const parsed = parseSettingsFile(text, name, {
    code: "bad_scenario",
    schema: ScenarioFile,
    jsonSchema: scenarioJsonSchema,
    howToStart: "Run `pdesk init` for a file to start from.",
  });
  checkCombinations(parsed);
  return parsed;
}

function checkCombinations({ config: { docs, api, outcomes }, mistake }: ParsedScenario): void {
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
  const ids = outcomes.map(({ id }, index) => id ?? index + 1);
  const repeat = ids.findIndex((id, index) => ids.indexOf(id) !== index);
  if (repeat !== -1) {
    throw mistake(["outcomes", repeat, "id"], `repeats ${ids[repeat]}`, "Give each outcome its own number.");
  }
}
