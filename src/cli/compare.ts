import { compareRuns } from "../score/experiment/compare.ts";
import { comparisonForTerminal } from "../show/experiment-terminal.ts";
import { refuseDiscovery } from "../studies/discovery/report.ts";
import { EXIT } from "../system/error.ts";
import { warn } from "../system/log.ts";
import { type Command, command } from "./command.ts";
import { print, printJson } from "./output.ts";
import { publishPage } from "./publish-page.ts";
import { spreadRepeats } from "./repeat-flag.ts";

const compare = command({
  name: "compare",
  description: "The paired verdict on two arms, with its p-value and whether to promote the candidate",
  args: {
    results: {
      type: "positional",
      required: true,
      description: "A folder or attempts file that holds both arms, or else the base",
    },
    other: {
      type: "positional",
      required: false,
      description: "The candidate's folder or attempts file, or the other shards",
    },
    base: { type: "string", valueHint: "arm", description: "The base's arm; by default the control" },
    candidate: {
      type: "string",
      valueHint: "arm",
      description: "The candidate's arm; by default the other one",
    },
    repeat: {
      type: "string",
      valueHint: "path",
      description: "A repeat run. After two paths it takes two, the base's first",
    },
    "require-promotion": { type: "boolean", description: "Exit 1 unless the candidate is promoted" },
    json: { type: "boolean", description: "Print JSON" },
    html: { type: "string", valueHint: "file", description: "Also write one self-contained page" },
  },
  variadic: true,
  repeatable: ["repeat"],
  examples: [
    "pdesk compare results",
    "pdesk compare results --base html --candidate full --repeat results-2",
    "pdesk compare base.jsonl candidate.jsonl --repeat base-2.jsonl candidate-2.jsonl",
  ],
  async run(args, all) {
    const { base, candidate } = args;
    const result = await compareRuns({
      paths: args._,
      repeats: all("repeat"),
      base,
      candidate,
      vet: (runs) => refuseDiscovery(runs, "compared"),
    });
    if (args.html !== undefined) {
      const { comparisonAsHtml } = await import("../show/html/comparison-page.tsx");
      await publishPage(args.html, comparisonAsHtml(result));
    }
    for (const warning of result.warnings) warn(warning);
    if (args.json) printJson(result);
    else print(comparisonForTerminal(result));
    const failed = args["require-promotion"] ? !result.promote : result.headline === "regressed";
    if (failed) return EXIT.failed;
    // A gate must not pass on a run that stopped before it could find harm.
    return result.unfinished ? EXIT.environment : EXIT.done;
  },
});

export default { ...compare, run: (words) => compare.run(spreadRepeats(words)) } satisfies Command;
