import { scoreLogs } from "../findings/score-trials.ts";
import { logsHere } from "../record/log-sources.ts";
import { masked } from "../show/masked.ts";
import { scoreAsCsv } from "../show/score-csv.ts";
import { wordedScores } from "../show/score-result.ts";
import { scoreAsMarkdown, scoreForTerminal } from "../show/score-text.ts";
import { EXIT } from "../system/error.ts";
import { warn } from "../system/log.ts";
import { command, textFlag } from "./command.ts";
import { formatOf, print, printJson } from "./output.ts";
import { transcriptPaths } from "./piped-transcripts.ts";
import { HTML_FLAG, publishPage } from "./publish-page.ts";

export default command({
  name: "score",
  description: "One row of six columns for each trial, and the pages at fault",
  args: {
    log: {
      type: "positional",
      required: false,
      description: "One or more logs; - reads stdin. With none, the trials in this folder",
    },
    transcript: textFlag(
      "file",
      "The agent's transcript; may be repeated. One inside NAME.trial is found without it",
    ),
    json: { type: "boolean", description: "Print JSON" },
    markdown: { type: "boolean", description: "Print Markdown" },
    csv: { type: "boolean", description: "Print CSV, one line a trial" },
    html: HTML_FLAG,
  },
  variadic: true,
  repeatable: ["transcript"],
  examples: [
    "pdesk score html-only.log --transcript session.jsonl",
    "pdesk score html-only.log docs-mcp.log --html report.html",
    "cat tail-capture.log | pdesk score - --json",
  ],
  async run(args, all) {
    const format = formatOf(args, ["json", "markdown", "csv"]);
    await using held = new AsyncDisposableStack();
    const transcripts = transcriptPaths(all("transcript"), held);
    const logs = args._.length > 0 || transcripts.length > 0 ? args._ : logsHere();
    const scores = await scoreLogs(logs, transcripts);
    const { result } = wordedScores(scores);
    if (args.html !== undefined) {
      const { pageOfTrials } = await import("../show/html/by-hand.tsx");
      await publishPage(args.html, pageOfTrials(scores, result), [...logs, ...transcripts]);
    }
    if (format === "json") printJson(result);
    else if (format === "markdown") print(scoreAsMarkdown(masked(result)));
    else if (format === "csv") print(scoreAsCsv(masked(result)));
    else print(scoreForTerminal(masked(result)));
    for (const warning of result.warnings) warn(warning);
    return EXIT.done;
  },
});
