import { judgeChange } from "../run/change/gate.ts";
import { withQuotesMasked, writeupAsMarkdown, writeupForTerminal } from "../show/change.ts";
import { gateResult, gateWriteup } from "../show/gate.ts";
import { EXIT } from "../system/error.ts";
import { CHANGE_FLAGS, CHANGE_REPEATABLE, parseChangeFlags } from "./change-flags.ts";
import { command, misuseOf, textFlag } from "./command.ts";
import { unlessStopped } from "./interrupt.ts";
import { print, printJson } from "./output.ts";

const EXITS = { pass: EXIT.done, harm: EXIT.failed, unfinished: EXIT.environment };

export default command({
  name: "gate",
  description: "Judge a change to the docs. Exit 0: no harm found; 1: harm; 3: unfinished",
  args: {
    scenario: {
      type: "positional",
      required: true,
      description: "A folder with a scenario.yaml, whose docs are in git",
    },
    base: textFlag("ref", "The branch, tag or commit that the change is made to"),
    results: textFlag("dir", "Earlier results, which show the pages that each task reads. May be repeated"),
    out: textFlag("dir", "Where attempts are kept, to be reused. Default: pdesk/gate in your cache folder"),
    ...CHANGE_FLAGS,
  },
  repeatable: CHANGE_REPEATABLE,
  examples: [
    "pdesk gate ./my-api --base main",
    "pdesk gate ./my-api --base origin/main --agent claude --budget '$5' --markdown",
  ],
  async run(args, all) {
    if (!args.base) throw misuseOf("gate")("Missing --base.");
    const request = parseChangeFlags("gate", args, all);
    const { run } = request;
    const gate = await judgeChange({ ...request, run: { ...run, out: args.out } }, args.base).catch(
      (error: unknown) => {
        throw unlessStopped(error, run.signal, "gate", "The same command goes on from there.");
      },
    );
    const result = withQuotesMasked(gateResult(gate));
    if (args.json) printJson(result);
    else print((args.markdown ? writeupAsMarkdown : writeupForTerminal)(gateWriteup(result)));
    return EXITS[gate.verdict];
  },
});
