import { BUILTINS } from "../builtin/index.ts";
import { planGrading } from "../grade/steps/plan.ts";
import { resolveArm, resolveArms } from "../serve/scenario/arms.ts";
import { loadScenario } from "../serve/scenario/load.ts";
import { tasksOf } from "../serve/scenario/tasks.ts";
import { traceScenario } from "../serve/scenario/trace.ts";
import { traceForTerminal } from "../show/trace.ts";
import { EXIT } from "../system/error.ts";
import { command, textFlag } from "./command.ts";
import { print, printJson } from "./output.ts";
import { DEFAULT_SCENARIO, SCENARIO_ARGUMENT } from "./scenario-argument.ts";

export default command({
  name: "trace",
  description: "Check, before any run, that every outcome leads to served pages that carry its facts",
  args: {
    scenario: SCENARIO_ARGUMENT,
    task: textFlag("id", "Trace only this task of a suite"),
    arm: textFlag("name", "Trace the docs of this arm"),
    json: { type: "boolean", description: "Print JSON" },
  },
  examples: ["pdesk trace", "pdesk trace my-api --json"],
  async run(args) {
    const loaded = await loadScenario(args.scenario ?? DEFAULT_SCENARIO, {
      builtins: BUILTINS,
    });
    // A mistake in the evidence or the arms is better met here than at the start of a run.
    const only = args.task === undefined ? undefined : [args.task];
    for (const task of tasksOf(loaded, only)) await planGrading(loaded, task);
    if (args.arm === undefined && loaded.source.config.arms) await resolveArms(loaded, undefined);
    const scenario = args.arm === undefined ? loaded : (await resolveArm(loaded, args.arm)).scenario;
    const result = traceScenario({ ...scenario, tasks: tasksOf(scenario, only) });
    if (args.json) printJson(result);
    else print(traceForTerminal(result));
    return result.passed ? EXIT.done : EXIT.failed;
  },
});
