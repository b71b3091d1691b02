import { EXIT } from "../formats/error.ts";
import { traceForTerminal } from "../report/trace.ts";
import { loadScenario } from "../scenarios/load.ts";
import { traceScenario } from "../scenarios/trace.ts";
import { command } from "./command.ts";
import { note, print, printJson } from "./output.ts";
import { DEFAULT_SCENARIO, SCENARIO_ARGUMENT } from "./scenario-argument.ts";

export default command({
  name: "trace",
  description: "Check, before any run, that every outcome leads to served pages that carry its facts",
  args: { scenario: SCENARIO_ARGUMENT, json: { type: "boolean", description: "Print JSON" } },
  examples: ["pdesk trace", "pdesk trace my-api --json"],
  async run(args) {
    const result = traceScenario(await loadScenario(args.scenario ?? DEFAULT_SCENARIO, { onProgress: note }));
    if (args.json) printJson(result);
    else print(traceForTerminal(result));
    return result.passed ? EXIT.done : EXIT.failed;
  },
});
