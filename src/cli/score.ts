import { logSources, logsHere } from "../evidence/log-sources.ts";
import { EXIT, usageError } from "../formats/error.ts";
import { scoreAsCsv } from "../report/score-csv.ts";
import { scoreAsMarkdown } from "../report/score-markdown.ts";
import { scoreForTerminal } from "../report/score-terminal.ts";
import { scoreLogs } from "../scoring/score-logs.ts";
import { command } from "./command.ts";
import { print, printJson, warn } from "./output.ts";

export default command({
  name: "score",
  description: "One row for each trial: what the agent fetched and where it hit dead ends",
  args: {
    log: {
      type: "positional",
      required: false,
      description: "One or more logs; - reads stdin. With none, the trials in this folder",
    },
    json: { type: "boolean", description: "Print JSON" },
    markdown: { type: "boolean", description: "Print Markdown" },
    csv: { type: "boolean", description: "Print CSV, one line a trial" },
  },
  variadic: true,
  examples: [
    "pdesk score html-only.log",
    "pdesk score html-only.log docs-mcp.log --markdown",
    "cat tail-capture.log | pdesk score - --json",
  ],
  async run(args) {
    if ([args.json, args.markdown, args.csv].filter(Boolean).length > 1) {
      throw usageError(
        "usage",
        "More than one output format was asked for.",
        "Pick --json, --markdown or --csv.",
      );
    }
    const result = await scoreLogs(logSources(args._.length > 0 ? args._ : logsHere()));
    if (args.json) printJson(result);
    else if (args.markdown) print(scoreAsMarkdown(result));
    else if (args.csv) print(scoreAsCsv(result));
    else print(scoreForTerminal(result));
    for (const warning of result.warnings) warn(warning);
    return EXIT.done;
  },
});
