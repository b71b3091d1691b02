export const DEFAULT_SCENARIO = "parts-desk";

export const SCENARIO_ARGUMENT = {
  type: "positional",
  required: false,
  description: `A folder with a scenario.yaml, or a built-in scenario's name. Default: ${DEFAULT_SCENARIO}`,
} as const;
