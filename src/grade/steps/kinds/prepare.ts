import { undetermined } from "../../verdict.ts";
import { addVariables, describeEnding, runScenarioCommand } from "../scenario-command.ts";
import type { StepKind } from "../step-kind.ts";

/** Runs a command of the scenario's, and makes variables of what it prints. Its failure is never the app's. */
export const prepare: StepKind<"prepare" | "as"> = {
  keys: { prepare: { isLiteral: true }, as: { needs: "prepare" } },
  async setUp(context) {
    const { step, variables, timeoutMs } = context;
    if (step.prepare === undefined) return undefined;
    const ran = await runScenarioCommand(context, step.prepare);
    if (ran.code !== 0)
      return undetermined(`The scenario's prepare command ${describeEnding(ran, timeoutMs)}`);
    addVariables(variables, ran.stdout, step.as);
    return undefined;
  },
};
