import { EXIT } from "../system/error.ts";
import { command } from "./command.ts";
import { formatOf } from "./output.ts";
import { HTML_FLAG, publishPage } from "./publish-page.ts";
import { readReport, showReport } from "./show-report.ts";

export default command({
  name: "report",
  description: "pass^k and the six columns over many attempts, and each arm against the control",
  args: {
    results: {
      type: "positional",
      required: true,
      description: "Folders that `pdesk run` wrote, shards, Harbor jobs, or attempts files",
    },
    pool: { type: "boolean", description: "Count several runs of one experiment as one" },
    json: { type: "boolean", description: "Print JSON" },
    markdown: { type: "boolean", description: "Print Markdown" },
    html: HTML_FLAG,
  },
  variadic: true,
  examples: [
    "pdesk report results",
    "pdesk report results --html report.html",
    "pdesk report run-1 run-2 --html report/",
    "pdesk report attempts.jsonl --json",
  ],
  async run(args) {
    const format = formatOf(args, ["json", "markdown"]);
    const result = await readReport(args._, { pool: args.pool });
    if (args.html !== undefined) {
      const { pageWithDiscovery } = await import("../studies/discovery/show/page.tsx");
      await publishPage(
        args.html,
        pageWithDiscovery(result, result.discovery, result.discoverySides),
        args._,
      );
    }
    showReport(result, format);
    const parts = [
      ...result.arms,
      ...result.discovery.map(({ attempts, voids }) => ({ scored: attempts.length, voids })),
    ];
    const onlyVoids = parts.every(({ scored }) => scored === 0) && parts.some(({ voids }) => voids > 0);
    return onlyVoids ? EXIT.environment : EXIT.done;
  },
});
