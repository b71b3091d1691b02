import { join } from "node:path";
import { BUILTINS } from "../builtin/index.ts";
import { startReview } from "../show/review/review.ts";
import { fitPanelFor } from "../studies/discovery/show/review-panel.tsx";
import { usageError } from "../system/error.ts";
import { tell } from "../system/log.ts";
import { shellWord } from "../system/shell/word.ts";
import { command } from "./command.ts";
import { CONFINEMENT_FLAGS, parseConfinement } from "./confinement-flags.ts";
import { watchForInterrupt } from "./interrupt.ts";
import { print, printJson } from "./output.ts";
import { transcriptPaths } from "./piped-transcripts.ts";
import { parsePort } from "./port.ts";
import { DEFAULT_SCENARIO } from "./scenario-argument.ts";
import { untilStopped } from "./until-stopped.ts";

export default command({
  name: "review",
  description: "A local page where a person judges a trial's outcomes and causes",
  args: {
    log: { type: "positional", required: true, description: "The trial's log. Stop `pdesk serve` first" },
    transcript: {
      type: "string",
      valueHint: "file",
      description: "The agent's transcript, to copy into the trial; may be repeated",
    },
    app: {
      type: "string",
      valueHint: "folder",
      description: "Start a copy of the built app, instead of starting it yourself",
    },
    start: {
      type: "string",
      valueHint: "command",
      description: "How to start that app, where pdesk cannot tell",
    },
    port: { type: "string", description: "The page's port. Default: a free one" },
    scenario: {
      type: "string",

      description: `The outcomes for a log that has no trial beside it. Default: ${DEFAULT_SCENARIO}`,
    },
    task: { type: "string", valueHint: "id", description: "Which task of that scenario, if it is a suite" },
    ...CONFINEMENT_FLAGS,
    json: { type: "boolean", description: "Print the page's URL as one line of JSON" },
  },
  repeatable: ["transcript", "allow"],
  examples: [
    "pdesk review html-only.log",
    "pdesk review html-only.log --transcript session.jsonl --app ../parts-desk",
  ],
  async run(args, all) {
    if (args.start !== undefined && args.app === undefined)
      throw usageError("usage", "--start has no app to start.", "Add --app.");
    await using held = new AsyncDisposableStack();
    const transcripts = transcriptPaths(all("transcript"), held);
    const interrupt = watchForInterrupt();
    const fitPanel = fitPanelFor(args.log);
    await using review = await startReview({
      log: args.log,
      transcripts,
      fitPanel,
      scenario: args.scenario,
      task: args.task,
      defaultScenario: DEFAULT_SCENARIO,
      builtins: BUILTINS,
      app:
        args.app === undefined
          ? undefined
          : { folder: args.app, start: args.start, ...parseConfinement(all("allow"), args.unconfined) },
      port: parsePort(args.port ?? "0"),
      signal: interrupt.signal,
      now: Date.now,
    });
    const { url, sandboxUrl, appUrl } = review;
    const lines = [
      `Review   ${url}`,
      sandboxUrl && `Sandbox  ${sandboxUrl} (a copy of the trial's world)`,
      appUrl && `App      ${appUrl}`,
    ];
    if (args.json) printJson({ url, format: 1, sandbox: sandboxUrl ?? null, app: appUrl ?? null });
    else print(lines.filter(Boolean).join("\n"));
    // The fit shows in the report of the experiment, whose folder holds trials/NAME.log.
    const next = fitPanel ? `report ${shellWord(join(args.log, "../.."))}` : `score ${shellWord(args.log)}`;
    tell(`Open the review in a browser. It saves as you go. Ctrl-C ends it; then:  pdesk ${next}`);
    return await untilStopped(interrupt);
  },
});
