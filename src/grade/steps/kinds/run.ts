import { faultIn } from "../../app/faults.ts";
import { failUnseen, pass } from "../../verdict.ts";
import { describeEnding } from "../scenario-command.ts";
import type { StepKind } from "../step-kind.ts";

/** Runs an app that is a program. It must exit with 0, and what it prints stands for the page. */
export const run: StepKind<"run"> = {
  keys: { run: { isEvidence: true, isAction: true, isLiteral: true } },
  validate(step, { pageKeys: [key], mistake }) {
    if (step.run !== undefined && key)
      throw mistake([key], "cannot stand beside run", "Make them two steps.");
  },
  async act({ step: { run: line }, app, appEnv, variables, timeoutMs, state }) {
    if (line === undefined) return undefined;
    const ran = await app.run(line, { ...variables, ...appEnv }, timeoutMs);
    state.lastAction = { ...state.lastAction, fromOutside: true, output: `${ran.stdout}\n${ran.stderr}` };
    if (ran.code === 0) return pass(`\`${line}\` ended with status 0.`);
    const [machineFault] = ran.stderr.split("\n").flatMap((each) => faultIn(each, false) ?? []);
    if (machineFault) throw machineFault;
    return failUnseen(`\`${line}\` ${describeEnding(ran, timeoutMs)}`);
  },
};
