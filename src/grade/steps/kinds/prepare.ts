import { variablesIn } from "../../../serve/scenario/variables.ts";
import { secretsInEnvironment } from "../../../system/secrets/find.ts";
import { remember } from "../../../system/secrets/known.ts";
import { undetermined } from "../../verdict.ts";
import { describeEnding, runScenarioCommand } from "../scenario-command.ts";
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
    const prefix = step.as ? `${step.as}_` : "";
    const printed = Object.fromEntries(
      Object.entries(variablesIn(ran.stdout)).map(([name, value]) => [prefix + name, value]),
    );
    remember(secretsInEnvironment(printed));
    Object.assign(variables, printed);
    return undefined;
  },
};
