import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { readEvidence } from "../../findings/score-trials.ts";
import type { BuiltinGraders } from "../../grade/grader.ts";
import type { Subject } from "../../grade/review/bench.ts";
import { scenarioOfTrial, webhookStepsOf } from "../../grade/review/trial-scenario.ts";
import { latestSubmission } from "../../record/check-results.ts";
import { readCoverage, writeCoverage } from "../../record/coverage-file.ts";
import { type LogSource, logSources } from "../../record/log-sources.ts";
import { readManifest } from "../../record/manifest.ts";
import { contaminatedTrials } from "../../record/runs/contaminated-trials.ts";
import { lockTrial } from "../../record/trial-lock.ts";
import { UNSEALED } from "../../record/trial-paths.ts";
import type { Evidence } from "../../score/evidence.ts";
import type { SchemeChoice } from "../../serve/webhooks/schemes/choose.ts";
import { PdeskError, usageError } from "../../system/error.ts";
import { progress } from "../../system/log.ts";
import { shellWord } from "../../system/shell/word.ts";
import { type FitPanel, openSession, type Session } from "./session.ts";

export interface TrialOptions {
  /** Where the trial's scenario is now. It also gives the outcomes of a log that pdesk did not write. */
  scenario?: string;
  /** Which of its tasks, where it is a suite. */
  task?: string;
  /** Stands in for `scenario`, the first time that such a log is reviewed. */
  defaultScenario: string;
  builtins: BuiltinGraders;
  /** A folder to start in place of the stored app. */
  app?: string;
  fitPanelFor(log: string): FitPanel | undefined;
}

/** What it takes to try a trial's app. */
export interface AppAccess {
  /** Absent where pdesk cannot bring up the trial's sandbox. */
  subject?: Subject;
  /** Why pdesk cannot start the app, and what to do about it. */
  obstacle?: PdeskError;
  /** The user's scenario.yaml, whose commands a start runs too. */
  scenarioFile?: string;
  /** Whether the API is pdesk's own, so that its world can be served with no command of the user's. */
  isMock: boolean;
  /** How the scenario signs its webhooks. Absent for a built-in one that has no API to send any. */
  signing?: SchemeChoice;
  whatToSee?: Record<number, string>;
}

/** A trial that is shown, and that no other review can change once this one has. */
export interface OpenTrial extends Disposable {
  log: string;
  folder: string;
  session: Session;
  access: AppAccess;
}

export function folderOf(log: string): string {
  const { folder } = logSources([log])[0] as LogSource;
  if (folder !== undefined) return folder;
  throw usageError("usage", "A review is saved beside its log.", "Name a file.");
}

/**
 * `meanwhile` runs under the review's lock, before the trial is read, and may add to it. Without one the lock waits for
 * the first entry, so that a trial which is only looked at stays as it is, and free for another reviewer.
 */
export async function openTrial(
  { log, transcripts = [], access }: { log: string; transcripts?: readonly string[]; access: AppAccess },
  options: TrialOptions,
  meanwhile?: () => Promise<void>,
): Promise<OpenTrial> {
  const folder = folderOf(log);
  const lock = (): Disposable => lockTrial(folder, log, "Use its page, or stop it first.", "review.lock");
  using held = new DisposableStack();
  if (meanwhile) held.use(lock());
  await meanwhile?.();
  const evidence = {
    ...(await evidenceOf(log, transcripts)),
    contaminated: contaminatedTrials([folder]).size > 0,
  };
  const claim = meanwhile ? undefined : () => owned.use(lock());
  const session = openSession(evidence, folder, options.fitPanelFor(log), claim);
  const owned: DisposableStack = held.move();
  return { log, folder, session, access, [Symbol.dispose]: () => owned.dispose() };
}

export async function evidenceOf(log: string, transcripts: readonly string[]): Promise<Evidence> {
  const [evidence, ...others] = await readEvidence([log], transcripts);
  if (evidence && others.length === 0) return evidence;
  throw usageError(
    "several_modes",
    `${log} holds several modes, and a review is of one trial.`,
    "Keep a log for each.",
  );
}

/** It starts nothing, and runs none of the scenario's commands. */
export async function accessTo(log: string, options: TrialOptions): Promise<AppAccess> {
  const folder = folderOf(log);
  const manifest = readManifest(folder);
  const id = manifest?.grader ?? manifest?.scenario ?? readCoverage(folder)?.scenario ?? options.scenario;
  const builtin = options.builtins.get(id ?? options.defaultScenario);
  const known: AppAccess = {
    isMock: builtin?.mock !== undefined,
    signing: builtin ? builtin.mock && { scheme: "sandbox" } : { scheme: "standard" },
    whatToSee: builtin?.whatToSee,
  };
  if (!manifest) {
    const problem = "pdesk did not serve this trial, so it holds neither an app nor a sandbox.";
    const remedy = "Start the app yourself, with its API as it was.";
    return { ...known, obstacle: usageError("no_trial", problem, remedy) };
  }
  const hasApp = options.app !== undefined || latestSubmission(folder) !== undefined;
  const subjectOf = (scenario: string): Pick<AppAccess, "subject" | "obstacle"> => ({
    subject: { log, scenario, app: options.app },
    obstacle: hasApp ? undefined : noApp(log, folder),
  });
  if (builtin && id) return { ...known, ...subjectOf(id) };

  const found = await scenarioOfTrial(folder, manifest, options.scenario);
  if (found instanceof PdeskError) return { ...known, obstacle: found };
  const { tasks, config, file } = found.source;
  const [step] = tasks.filter((task) => task.config.id === manifest.task).flatMap(webhookStepsOf);
  const signing = step ?? (config.api?.mock ? { scheme: "sandbox" } : known.signing);
  return { ...known, ...subjectOf(found.name), scenarioFile: file, signing };
}

function noApp(log: string, folder: string): PdeskError {
  const kept = join(folder, UNSEALED);
  const problem = existsSync(kept)
    ? `The agent's work could not be sealed, and is in ${kept}.`
    : "The trial holds no app, since no check has sealed one.";
  const remedy = `To have pdesk start it, run \`pdesk review ${shellWord(log)} --app FOLDER\`.`;
  return usageError("no_app", problem, remedy);
}

/** A log that another server wrote gets a trial folder with the outcomes of a scenario. The log is left as it is. */
export async function adopt(log: string, folder: string, options: TrialOptions): Promise<void> {
  const { scenario, defaultScenario, builtins } = options;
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
