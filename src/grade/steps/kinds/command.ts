import { failUnseen, pass, undetermined } from "../../verdict.ts";
import { doubtIfCut } from "../output.ts";
import { describeEnding, runScenarioCommand } from "../scenario-command.ts";
import type { StepKind } from "../step-kind.ts";

/** From this exit status on, the shell could not run the command, or a signal ended it. */
const NO_VERDICT = 126;

/** A command of the scenario's that must exit with 0, such as a query of the API's database. */
export const command: StepKind<"command"> = {
  keys: { command: { isEvidence: true, isLiteral: true } },
  async judge(context) {
    if (context.step.command === undefined) return undefined;
    const ran = await runScenarioCommand(context, context.step.command);
    if (ran.code === 0) return pass("The scenario's command passed.");
    const observed = `The scenario's command ${describeEnding(ran, context.timeoutMs)}`;
    if (ran.code === null || ran.code >= NO_VERDICT) return undetermined(observed);
    return doubtIfCut(failUnseen(observed), context.state.lastAction.output);
  },
};
