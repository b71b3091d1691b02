import { runDemo } from "../builtin/demo.ts";
import { scoreForTerminal } from "../show/score-text.ts";
import { EXIT } from "../system/error.ts";
import { progress, warn } from "../system/log.ts";
import { command } from "./command.ts";
import { watchForInterrupt } from "./interrupt.ts";
import { print, printJson } from "./output.ts";

const CAVEAT =
  "This is a script, not an agent's result. Its figures say nothing about which docs are better.";

export default command({
  name: "demo",
  description:
    "With a script for an agent: score two configurations, grade an app, and fix and gate a docs fault; no key",
  args: { json: { type: "boolean", description: "Print JSON" } },
  examples: ["pdesk demo"],
  async run(args) {
    const say = args.json ? progress : print;
    say(CAVEAT);
    const result = await runDemo(watchForInterrupt().signal, say);
    if (args.json) printJson(result);
    else
      print(`\n${scoreForTerminal(result)}\n\n${CAVEAT}\nTo measure an agent:  pdesk serve --docs-mode html`);
    for (const warning of result.warnings) warn(warning);
    return result.reference.checks?.some(({ status }) => status === "fail") ? EXIT.failed : EXIT.done;
  },
});
