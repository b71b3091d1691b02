import { join } from "node:path";
import { version } from "../../package.json";
import { appFolderOf, type Survey, surveyApp } from "../record/app-survey.ts";
import { checksFolderFor, holdChecksFolder } from "../record/checks-folder.ts";
import { type CheckResult, type CheckWarning, STARTER_TESTS } from "../record/formats/check.ts";
import { type HeldTrial, holdTrial } from "../record/held-trial.ts";
import { configFolder, signingKey } from "../record/seals/keys.ts";
import { openDraft } from "../record/seals/ledger.ts";
import { layOver, type Starter } from "../record/starter.ts";
import { writeStored } from "../record/stored-json.ts";
import { copyApp, maskWarnings, type Submission, sealSubmission } from "../record/submission.ts";
import { recallSecrets } from "../record/trial-secrets.ts";
import type { LoadedScenario } from "../serve/scenario/load.ts";
import { EVAL_DATA } from "../serve/scenario/scenario-file.ts";
import type { ScenarioTask } from "../serve/scenario/tasks.ts";
import { realPathToBe } from "../system/disk-paths.ts";
import { EXIT, PdeskError, usageError } from "../system/error.ts";
import { progress } from "../system/log.ts";
import type { Confinement, Enclosure } from "../system/process/confinement.ts";
import { requirePosix } from "../system/process/posix.ts";
import { scratchFolder } from "../system/process/scratch-folder.ts";
import { maskKeys } from "../system/secrets/mask.ts";
import { rememberKeyFiles } from "../system/secrets/sources.ts";
import { buildApp } from "./app/app.ts";
import { requireRuntimes } from "./app/faults.ts";
import { doubtFrom, outwardLinks } from "./app/left-out.ts";
import { noStartCommand, planApp } from "./app/plan/plan.ts";
import { OWN_REGISTRY } from "./app/run-step.ts";
import { requireBrowser } from "./browser/find-browser.ts";
import { closedHostDoubt, fillMasks } from "./doubts.ts";
import type { Build, DriverChoice, Grader } from "./grader.ts";
import { type Graded, type OpenedApp, runGrader } from "./run-grader.ts";
import type { InstalledStarter } from "./starter/install.ts";
import { judgeOwnTests, reportOwnTests } from "./starter/own-tests.ts";
import { seededTests } from "./starter/seeded-tests.ts";
import { excused } from "./verdict.ts";

const MOST_WARNINGS = 20;

export interface CheckRequest {
  scenario: LoadedScenario;
  task: ScenarioTask;
  /** The task's, where it is installed already. Otherwise the app installs all its packages. */
  starter?: InstalledStarter;
  grader: Grader;
  /** A whole app, or one of the task's own, which is laid over the starter. */
  app: string;
  /** A trial's log. */
  trial?: string;
  /** The agent may be asked to mend its work, so the caller ends the build. */
  buildGoesOn?: boolean;
  /** The seal of this very folder, where the caller has made it already. */
  submission?: Submission;
  out?: string;
  start?: string;
  port?: number;
  driver?: DriverChoice;
  timeoutSeconds?: number;
  /** The app is installed, built, tested and started under it. */
  confinement: Confinement;
  /**
   * Given where the folder is the agent's workspace in this very run. pdesk has then put no mask in it, and the
   * agent worked under the same confinement, so it knew which hosts are closed.
   */
  build?: Build;
  /** Words a warning for the stored result. */
  describe(warning: CheckWarning): string;
  signal: AbortSignal;
  now(): number;
}

export interface Checked {
  result: CheckResult;
  /** What `verify` takes: the trial's folder, or the one that stands in for it. */
  record: string;
  /** Holds `result.json` and the screenshots. */
  folder: string;
}

/** The app's folder and where its result goes, once nothing is known to stand in the way of a check. */
interface Subject {
  trial: HeldTrial | undefined;
  record: string;
  survey: Survey;
  starter: Starter | undefined;
  enclosure: Enclosure;
  key: Awaited<ReturnType<typeof signingKey>>;
}

interface SealedApp extends OpenedApp {
  submission: Submission;
  results: ReturnType<typeof openDraft>;
  maskDoubt: string | undefined;
}

/** Seals an app, has the scenario's grader judge it, and stores the result. */
export async function checkApp(request: CheckRequest): Promise<Checked> {
  const { scenario, task, grader, build, start, port, driver = "auto", describe, signal } = request;
  await using stack = new AsyncDisposableStack();
  const subject = await openSubject(request, stack);
  const { trial, enclosure, record, key } = subject;
  const graded = await runGrader(
    grader,
    { scenario, task, build, trial, start, port, driver, enclosure, describe, signal },
    (account) => sealAndBuild(request, subject, account, stack),
  );
  const result = resultOf(request, subject, graded);
  const { results } = graded.opened;
  writeStored(join(results.folder, "result.json"), result);
  const { folder } = await results.seal(key, request.now());
  return { result, record, folder };
}

async function openSubject(request: CheckRequest, stack: AsyncDisposableStack): Promise<Subject> {
  const { scenario, task, grader, signal } = request;
  refuseFlags(request, grader);
  const given = request.app.startsWith(EVAL_DATA) ? request.app : appFolderOf(request.app);
  const trial = request.trial === undefined ? undefined : stack.use(holdTrial(request.trial));
  if (trial && trial.manifest.scenario !== scenario.name) {
    const problem = `${request.trial} is a trial of ${trial.manifest.scenario}, not of ${scenario.name}.`;
    throw usageError("wrong_scenario", problem, "Give the log of the trial that this app was built in.");
  }
  if (trial && trial.manifest.task !== task.id) {
    const problem = `${request.trial} is a trial of the task ${trial.manifest.task ?? scenario.name}, not of ${task.id ?? scenario.name}.`;
    throw usageError("wrong_task", problem, "Give the log of the trial that this app was built in.");
  }
  const record = trial?.folder ?? checksFolderFor(given, request.out);
  const starter = request.starter ?? (await task.starter?.read());
  const appFolder = wholeApp(given, task, starter, stack);
  const survey = surveyApp(appFolder, [
    record,
    realPathToBe(configFolder()),
    ...(trial ? [trial.logPath] : []),
  ]);
  refuseEarly(survey, grader, request);
  rememberKeyFiles(appFolder);
  const files = survey.kept.flatMap(({ type, path }) => (type === "file" ? join(appFolder, path) : []));
  if (trial) await recallSecrets(trial.folder, files, signal);
  const enclosure = stack.use(await request.confinement.enclose());
  return { trial, record, survey, starter, enclosure, key: await signingKey() };
}

/** Any other folder is taken as it is, since it may lack a file of the starter because the agent removed that. */
function wholeApp(
  folder: string,
  task: ScenarioTask,
  starter: Starter | undefined,
  stack: AsyncDisposableStack,
): string {
  const isEmbedded = folder.startsWith(EVAL_DATA);
  const isLayer = [task.reference, ...task.wrong].some(
    (each) => each && (each.startsWith(EVAL_DATA) ? each : realPathToBe(each)) === folder,
  );
  const isStarter = folder === task.starter?.folder;
  if (!isEmbedded && !(starter && (isLayer || isStarter))) return folder;
  const whole = join(stack.use(scratchFolder()).path, "app");
  if (starter) layOver(starter, whole);
  if (!isStarter) layOver(surveyApp(folder, []), whole);
  return whole;
}

/** Whether what kept an app from being checked lies in the app, and not in the machine. */
export function isOfTheApp(error: unknown): error is PdeskError {
  return error instanceof PdeskError && (error.exitCode === EXIT.usage || error.code === OWN_REGISTRY);
}

/** The first step that records anything. It ends the trial's build, seals the app, then installs and builds a copy. */
async function sealAndBuild(
  request: CheckRequest,
  { trial, record, survey, starter, enclosure, key }: Subject,
  account: Record<string, string>,
  stack: AsyncDisposableStack,
): Promise<SealedApp> {
  const { task, start, timeoutSeconds, signal, now } = request;
  if (!trial) stack.use(holdChecksFolder(record));
  if (!request.buildGoesOn) trial?.endBuild("check", now);
  const copy = await copyApp(survey, join(stack.use(scratchFolder()).path, "app"), signal);
  const submission = request.submission ?? (await sealSubmission(record, copy, key, now(), signal, starter));
  const maskDoubt = request.build ? undefined : await fillMasks(copy.folder, account, signal);
  progress(`Sealed submission ${submission.number}.`);
  const options = { start, timeoutSeconds, enclosure, packages: request.starter?.packages, signal };
  const app = stack.use(await buildApp({ app: copy.folder, leftOut: copy.leftOut }, options));
  const results = stack.use(openDraft(record, "checks"));
  const tests = starter && task.test !== false ? seededTests(starter, task.test) : undefined;
  return {
    ...{ app, folder: results.folder, submission, results, maskDoubt },
    async judgeOwnTests(env, warn) {
      if (starter && tests)
        return await judgeOwnTests({ starter, tests, source: copy, built: app, options, env, warn });
      if (request.grader.runsPrograms && task.test !== false) await reportOwnTests(copy, app, env, warn);
      return undefined;
    },
  };
}

function resultOf(
  request: CheckRequest,
  { survey, enclosure }: Subject,
  graded: Graded<SealedApp>,
): CheckResult {
  const { scenario, task, build, confinement, driver = "auto", describe, now } = request;
  const { app, submission, maskDoubt } = graded.opened;
  const refusedHosts = enclosure.refusedHosts();
  const doubt =
    doubtFrom(survey.leftOut, app.steps) ??
    maskDoubt ??
    (build ? undefined : closedHostDoubt(refusedHosts, app.steps, confinement));
  // The starter's tests do not need the app to start.
  const checks = graded.checks.map((check) => ({
    ...check,
    ...excused(check, doubt ?? (check.name === STARTER_TESTS ? undefined : app.startDoubt())),
  }));
  const warnings = [
    ...outwardLinks(survey.leftOut).map((path): CheckWarning => ({ code: "outward_link", path })),
    ...maskWarnings(submission),
    ...graded.warnings,
  ];
  return {
    format: 1,
    passed: checks.every(({ status }) => status === "pass"),
    checks,
    scenario: scenario.name,
    task: task.id,
    checkedAt: now(),
    submission: { number: submission.number, seal: submission.digest },
    steps: app.steps.map((step) => ({ ...step, observed: maskKeys(step.observed) })),
    warnings: [...new Set(warnings.map(describe))].slice(0, MOST_WARNINGS).map(maskKeys),
    driver,
    browser: graded.browser,
    confinement: confinement.kind,
    ...(refusedHosts.length > 0 && { refusedHosts }),
    version,
  };
}

function refuseFlags({ scenario, port, driver, trial, out }: CheckRequest, grader: Grader): void {
  if (trial !== undefined && out !== undefined)
    throw usageError("usage", "With --trial the results go into the trial.", "Leave out --out.");
  const given = { port: port !== undefined, driver: driver === "human" };
  const useless = (["port", "driver"] as const).find((flag) => given[flag] && !grader.takes.includes(flag));
  if (useless)
    throw usageError(
      "usage",
      `The ${scenario.grader ?? scenario.name} grader has no use for --${useless}.`,
      "Leave it out.",
    );
}

/** All that can be known to stop a check before anything is sealed or ended. */
function refuseEarly({ folder, leftOut }: Survey, grader: Grader, { start, driver }: CheckRequest): void {
  requirePosix("Grading");
  if (grader.showsPage !== false) requireBrowser({ headed: driver === "human" });
  const plan = planApp(folder, leftOut, start);
  const byBrief = start === undefined && grader.runtime ? [grader.runtime] : [];
  if (!plan.start && byBrief.length === 0 && grader.serves !== false) throw noStartCommand(plan);
  requireRuntimes([...new Set([...byBrief, ...plan.needs])]);
}
