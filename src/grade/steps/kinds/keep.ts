import { addVariables } from "../scenario-command.ts";
import type { StepKind } from "../step-kind.ts";

/** Makes variables of the output, so that a later step can name the record that the app made. */
export const keep: StepKind<"keep"> = {
  keys: { keep: {} },
  validate(step, { hasOutput, mistake }) {
    if (step.keep !== undefined && !hasOutput)
      throw mistake(["keep"], "has no output to read", "Put run, request or file beside it.");
  },
  async judge({ step, output, variables }) {
    if (step.keep !== undefined && output) addVariables(variables, output.text, step.keep);
    return undefined;
  },
};
