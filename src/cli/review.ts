import { basename, join } from "node:path";
import { BUILTINS } from "../builtin/index.ts";
import { RESULTS_FILES } from "../record/trial-paths.ts";
import { type RunAttempt, standingOf } from "../show/review/queue.ts";
import { type ReviewOptions, reviewLog, reviewRun } from "../show/review/review.ts";
import { USUAL_PORT } from "../show/review/server.ts";
import { fitPanelFor } from "../studies/discovery/show/review-panel.tsx";
import { isFolder, isInside } from "../system/disk-paths.ts";
import { usageError } from "../system/error.ts";
import { tell } from "../system/log.ts";
import { shellWord } from "../system/shell/word.ts";
import { command, textFlag } from "./command.ts";
import { CONFINEMENT_FLAGS, parseConfinement } from "./confinement-flags.ts";
import { parsePort } from "./flag-values.ts";
import { untilStopped, watchForInterrupt } from "./interrupt.ts";
import { print, printJson } from "./output.ts";
import { transcriptPaths } from "./piped-transcripts.ts";
import { DEFAULT_SCENARIO } from "./scenario-argument.ts";

export default command({
  name: "review",
  description:
    "A local page where a person tries an attempt's app, and judges its outcomes, causes and findings",
  args: {
    log: {
      type: "positional",
      required: true,
      description: "A trial's log, or a folder that `pdesk run` wrote. Stop `pdesk serve` first",
    },
    transcript: textFlag("file", "The agent's transcript, to copy into the trial; may be repeated"),
    app: textFlag("folder", "Start a copy of this app at once, in place of the one that the trial holds"),
    start: textFlag("command", "How to start the app, where pdesk cannot tell"),
    port: { type: "string", description: `The page's port. Default: ${USUAL_PORT}, or else a free one` },
    scenario: {
      type: "string",
      description: `The trial's scenario, if it has moved. For a log with no trial, the default is ${DEFAULT_SCENARIO}`,
    },
    task: textFlag("id", "For a log with no trial: which task of a suite"),
    ...CONFINEMENT_FLAGS,
    json: { type: "boolean", description: "Print the page's URL as one line of JSON" },
  },
  repeatable: ["transcript", "allow"],
  examples: [
    "pdesk review results",
    "pdesk review html-only.log",
    "pdesk review html-only.log --transcript session.jsonl --app ../parts-desk",
  ],
  async run(args, all) {
    const { log: path, scenario, task, app, start } = args;
    const isRun = isFolder(path) || Object.values(RESULTS_FILES).some((name) => name === basename(path));
    const ofOneLog = (["transcript", "app", "task"] as const).find((flag) => args[flag] !== undefined);
    if (isRun && ofOneLog)
      throw usageError(
        "usage",
        `--${ofOneLog} belongs to one trial, and ${path} is a whole run.`,
        "Name that trial's log.",
      );
    await using held = new AsyncDisposableStack();
    const transcripts = transcriptPaths(all("transcript"), held);
    const interrupt = watchForInterrupt();
    const options: ReviewOptions = {
      ...{ scenario, task, app, start, fitPanelFor },
      ...parseConfinement(all("allow"), args.unconfined),
      defaultScenario: DEFAULT_SCENARIO,
      builtins: BUILTINS,
      port: args.port === undefined ? undefined : parsePort(args.port),
      signal: interrupt.signal,
      now: Date.now,
    };
    await using review = await (isRun
      ? reviewRun(await attemptsIn(path), options)
      : reviewLog(path, transcripts, options));
    const { url, sandboxUrl, appUrl } = review;
    const lines = [
      `Review   ${url}`,
      sandboxUrl && `Sandbox  ${sandboxUrl} (a copy of the trial's world)`,
      appUrl && `App      ${appUrl}`,
    ];
    if (args.json) printJson({ url, format: 1, sandbox: sandboxUrl ?? null, app: appUrl ?? null });
    else print(lines.filter(Boolean).join("\n"));
    // The fit shows in the report of the experiment, whose folder holds trials/NAME.log.
    const results = isRun ? path : fitPanelFor(path) && join(path, "../..");
    const next = results ? `report ${shellWord(results)}` : `score ${shellWord(path)}`;
    tell(`Open the review in a browser. It saves as you go. Ctrl-C ends it; then:  pdesk ${next}`);
    return await untilStopped(interrupt);
  },
});

/** In the order of a report: by arm, then task, then number. */
async function attemptsIn(path: string): Promise<RunAttempt[]> {
  const [{ readRuns }, { judgeRun }, { trialName }] = await Promise.all([
    import("../record/runs/read-runs.ts"),
    import("./judge-run.ts"),
    import("../score/experiment/judge.ts"),
  ]);
  const found: RunAttempt[] = [];
  for await (const run of readRuns([path])) {
    const isSuite = new Set(run.rows.map(({ attempt }) => attempt.task)).size > 1;
    const attempts = (await judgeRun(run)).attempts.flatMap((judged, index): RunAttempt[] => {
      const { attempt: row, arm, folder, transcripts } = run.rows[index] ?? {};
      if (!row || arm === undefined || folder === undefined) return [];
      // A report does not read a void's trial, but a reviewer may want to.
      const ofVoid =
        row.status === "void" && row.log && isInside(folder, join(folder, row.log))
          ? join(folder, row.log)
          : undefined;
      const name = trialName(arm, isSuite ? row.task : undefined, row.attempt);
      return [{ name, arm, row, transcripts, standing: standingOf(judged), log: judged.log ?? ofVoid }];
    });
    const armOrder = ({ arm }: RunAttempt): number => run.arms.indexOf(arm);
    found.push(
      ...attempts.sort(
        (a, b) =>
          armOrder(a) - armOrder(b) || a.row.task.localeCompare(b.row.task) || a.row.attempt - b.row.attempt,
      ),
    );
  }
  return found;
}
