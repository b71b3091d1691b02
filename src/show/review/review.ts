import { mkdirSync } from "node:fs";
import { openWorkbench, type WorkbenchOptions } from "../../grade/workbench.ts";
import { readCoverage, writeCoverage } from "../../record/coverage-file.ts";
import { holdTrial } from "../../record/held-trial.ts";
import { type LogSource, logSources } from "../../record/log-sources.ts";
import { readManifest } from "../../record/manifest.ts";
import { lockTrial } from "../../record/trial-lock.ts";
import { type Evidence, gatherEvidence } from "../../score/gather.ts";
import { usageError } from "../../system/error.ts";
import { keepTranscript } from "./keep-transcript.ts";
import { serveReview } from "./server.ts";
import { type FitPanel, openSession } from "./session.ts";

export interface ReviewOptions extends WorkbenchOptions {
  log: string;
  transcripts: readonly string[];
  /** Gives the outcomes of a log that pdesk did not write. */
  scenario?: string;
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
  const { log, transcripts, now, onProgress } = options;
  const folder = sourceOf(log).folder;
  if (folder === undefined) throw usageError("usage", "A review is saved beside its log.", "Name a file.");
  await using parts = new AsyncDisposableStack();
  await evidenceOf(log, transcripts);

  using holding = new DisposableStack();
  const trial = readManifest(folder) && holding.use(holdTrial(log));
  const bench = parts.use(await openWorkbench(trial, options));
  if (!trial) await adopt(folder, options);
  parts.use(lockTrial(folder, log, "Use its page, or stop it first.", "review.lock"));
  if (transcripts.length > 0) onProgress(await keepTranscript(transcripts, folder));
  const session = openSession(await evidenceOf(log, []), folder, now, options.fitPanel);
  const server = parts.use(serveReview(session, bench, options.port, now));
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

function sourceOf(log: string): LogSource {
  return logSources([log])[0] as LogSource;
}

async function evidenceOf(log: string, transcripts: readonly string[]): Promise<Evidence> {
  const [evidence, ...others] = await gatherEvidence([sourceOf(log)], transcripts);
  if (evidence && others.length === 0) return evidence;
  throw usageError(
    "several_modes",
    `${log} holds several modes, and a review is of one trial.`,
    "Keep a log for each.",
  );
}

/** A log that another server wrote gets a trial folder with the outcomes of a scenario. The log is left as it is. */
async function adopt(folder: string, { log, scenario, onProgress }: ReviewOptions): Promise<void> {
  const adopted = readCoverage(folder);
  if (adopted && scenario === undefined) return;
  const [{ loadScenario }, { coverageOf }] = await Promise.all([
    import("../../serve/scenario/load.ts"),
    import("../../serve/docs/coverage.ts"),
  ]);
  const coverage = coverageOf(await loadScenario(scenario ?? "parts-desk", { onProgress }));
  if (adopted?.scenario === coverage.scenario) return;
  if (adopted)
    throw usageError(
      "other_scenario",
      `${log} is being judged as ${adopted.scenario}.`,
      `Leave out --scenario, or move ${folder} away.`,
    );
  mkdirSync(folder, { recursive: true });
  writeCoverage(folder, coverage);
  onProgress(
    `${log} has no trial, so it is judged by the outcomes and pages of ${coverage.scenario} as they are now.`,
  );
}
