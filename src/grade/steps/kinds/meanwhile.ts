import { describeEnding, runScenarioCommand } from "../scenario-command.ts";
import type { StepKind } from "../step-kind.ts";

/** Runs a command of the scenario's just before the step's button is pressed, so that the page is out of date. */
export const meanwhile: StepKind<"meanwhile"> = {
  keys: { meanwhile: { isLiteral: true, needs: "press" } },
  direct(context) {
    const { step, state, timeoutMs } = context;
    const line = step.meanwhile;
    if (line === undefined) return {};
    state.unready =
      "pdesk found no way to the step's button, so the scenario's meanwhile command did not run.";
    return {
      async beforePress() {
        const ran = await runScenarioCommand(context, line);
        state.unready =
          ran.code === 0 ? undefined : `The scenario's meanwhile command ${describeEnding(ran, timeoutMs)}`;
      },
    };
  },
};
