import { lastWords } from "../../../system/process/shell-run.ts";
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
    if (ran.code === 0) {
      // A pipeline has the status of its last command, so this may be the only sign that an earlier one failed.
      const errors = lastWords({ stdout: "", stderr: ran.stderr });
      return pass(`The scenario's command passed.${errors && ` On standard error it printed: ${errors}`}`);
    }
    const observed = `The scenario's command ${describeEnding(ran, context.timeoutMs)}`;
    if (ran.code === null || ran.code >= NO_VERDICT) return undetermined(observed);
    return doubtIfCut(failUnseen(observed), context.state.lastAction.output);
  },
};
