import { mkdirSync } from "node:fs";
import { readEvidence } from "../../findings/score-trials.ts";
import type { BuiltinGraders } from "../../grade/grader.ts";
import type { Workbench, WorkbenchOptions } from "../../grade/workbench.ts";
import { readCoverage, writeCoverage } from "../../record/coverage-file.ts";
import { type HeldTrial, holdTrial } from "../../record/held-trial.ts";
import { type LogSource, logSources } from "../../record/log-sources.ts";
import { readManifest } from "../../record/manifest.ts";
import { lockTrial } from "../../record/trial-lock.ts";
import type { Evidence } from "../../score/evidence.ts";
import { usageError } from "../../system/error.ts";
import { progress } from "../../system/log.ts";
import { keepTranscript } from "./keep-transcript.ts";
import { serveReview } from "./server.ts";
import { type FitPanel, openSession } from "./session.ts";

export interface ReviewOptions extends WorkbenchOptions {
  log: string;
  transcripts: readonly string[];
  /** Gives the outcomes of a log that pdesk did not write. */
  scenario?: string;
  /** Which of its tasks, where it is a suite. */
  task?: string;
  /** Stands in for `scenario`, the first time that such a log is reviewed. */
  defaultScenario: string;
  builtins: BuiltinGraders;
  port: number;
  fitPanel?: FitPanel;
}

export interface RunningReview extends AsyncDisposable {
  url: string;
  /** The copy of the trial's world, where the scenario has one. */
  sandboxUrl?: string;
  /** Where pdesk started the app. */
  appUrl?: string;
}

/** Whatever can refuse does so before the trial is changed. */
export async function startReview(options: ReviewOptions): Promise<RunningReview> {
  const { log, transcripts, now } = options;
  const folder = sourceOf(log).folder;
  if (folder === undefined) throw usageError("usage", "A review is saved beside its log.", "Name a file.");
  await using parts = new AsyncDisposableStack();
  await evidenceOf(log, transcripts);

  using holding = new DisposableStack();
  const trial = readManifest(folder) && holding.use(holdTrial(log));
  const bench = parts.use(await openWorkbench(trial, options));
  if (!trial) await adopt(folder, options);
  parts.use(lockTrial(folder, log, "Use its page, or stop it first.", "review.lock"));
  if (transcripts.length > 0) progress(await keepTranscript(transcripts, folder));
  const session = openSession(await evidenceOf(log, []), folder, now, options.fitPanel);
  const builtinId = trial ? builtinIdOf(trial) : session.evidence.coverage?.scenario;
  const howToStart = builtinId && options.builtins.get(builtinId)?.howToStart;
  const server = parts.use(serveReview(session, { bench, howToStart }, options.port, now));
  trial?.endBuild("review", now);
  // With no world of its own to offer, the review leaves the trial free for `serve --resume`.
  if (bench) parts.use(holding.move());

  const running = parts.move();
  return {
    url: server.url,
    sandboxUrl: bench?.url,
    appUrl: bench?.appUrl(),
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}

function builtinIdOf({ manifest }: HeldTrial): string {
  return manifest.grader ?? manifest.scenario;
}

/** Undefined where the API is not pdesk's own, as its world cannot then be copied. */
async function openWorkbench(
  trial: HeldTrial | undefined,
  options: ReviewOptions,
): Promise<Workbench | undefined> {
  const { builtins } = options;
  const open = trial && builtins.get(builtinIdOf(trial))?.workbench;
  if (open) {
    const { loadScenario } = await import("../../serve/scenario/load.ts");
    return await open(trial, options, await loadScenario(builtinIdOf(trial), { builtins }));
  }
  if (!options.app) return undefined;
  const ids = [...builtins].flatMap(([id, { workbench }]) => (workbench ? id : []));
  const problem = `--app needs a trial of ${ids.join(" or ")}.`;
  throw usageError("usage", problem, "Leave it out, and start the app yourself.");
}

function sourceOf(log: string): LogSource {
  return logSources([log])[0] as LogSource;
}

async function evidenceOf(log: string, transcripts: readonly string[]): Promise<Evidence> {
  const [evidence, ...others] = await readEvidence([log], transcripts);
  if (evidence && others.length === 0) return evidence;
  throw usageError(
    "several_modes",
    `${log} holds several modes, and a review is of one trial.`,
    "Keep a log for each.",
  );
}

/** A log that another server wrote gets a trial folder with the outcomes of a scenario. The log is left as it is. */
async function adopt(folder: string, options: ReviewOptions): Promise<void> {
  const { log, scenario, defaultScenario, builtins } = options;
  const adopted = readCoverage(folder);
  if (adopted && scenario === undefined) return;
  const [{ loadScenario }, { taskOf }, { coverageOf }] = await Promise.all([
    import("../../serve/scenario/load.ts"),
    import("../../serve/scenario/tasks.ts"),
    import("../../serve/docs/coverage.ts"),
  ]);
  const loaded = await loadScenario(scenario ?? defaultScenario, { builtins });
  const coverage = coverageOf(loaded, taskOf(loaded, options.task ?? adopted?.task));
  if (adopted?.scenario === coverage.scenario && adopted.task === coverage.task) return;
  if (adopted)
    throw usageError(
      "other_scenario",
      `${log} is being judged as ${adopted.task ?? adopted.scenario}.`,
      `Leave out --scenario, or move ${folder} away.`,
    );
  mkdirSync(folder, { recursive: true });
  writeCoverage(folder, coverage);
  progress(
    `${log} has no trial, so it is judged by the outcomes and pages of ${coverage.scenario} as they are now.`,
  );
}
