import { type JsonSchema, toJsonSchema } from "@valibot/to-json-schema";
import { ScenarioFile } from "./scenario.ts";

/** The published JSON Schema of scenario.yaml. Draft 7 is what YAML editors support best. */
export function scenarioJsonSchema(): JsonSchema {
  return toJsonSchema(ScenarioFile, { target: "draft-07", ignoreActions: ["check"] });
}
