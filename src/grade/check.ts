import { join } from "node:path";
import { version } from "../../package.json";
import { appFolderOf, type Survey, surveyApp } from "../record/app-survey.ts";
import { holdRecord, recordFolderFor } from "../record/check-record.ts";
import type { Check, CheckResult, Step } from "../record/formats/check.ts";
import { holdTrial } from "../record/held-trial.ts";
import { configFolder, signingKey } from "../record/seals/keys.ts";
import { openDraft } from "../record/seals/ledger.ts";
import { writeStored } from "../record/stored-json.ts";
import { copyApp, maskedNotes, type Submission, sealSubmission } from "../record/submission.ts";
import { recallSecrets } from "../record/trial-secrets.ts";
import type { LoadedScenario } from "../serve/scenario/load.ts";
import { realPathToBe } from "../system/disk-paths.ts";
import { usageError } from "../system/error.ts";
import type { Confinement } from "../system/process/confinement.ts";
import { requirePosix } from "../system/process/posix.ts";
import { scratchFolder } from "../system/process/scratch-folder.ts";
import { portsInUse } from "../system/process/sockets.ts";
import { maskKeys } from "../system/secrets/mask.ts";
import { rememberKeyFiles } from "../system/secrets/sources.ts";
import { buildApp } from "./app/app.ts";
import { requireRuntimes } from "./app/faults.ts";
import { doubtFrom, outwardLinks } from "./app/left-out.ts";
import { noStartCommand, planApp } from "./app/plan/plan.ts";
import { launchBrowser, requireBrowser } from "./browser/browser.ts";
import { picturesIn } from "./browser/screenshot.ts";
import { fillMasks } from "./fill-masks.ts";
import type { Build, Driver, Grader, SealedApp } from "./grader.ts";

/** As in `127.0.0.1:5432`, or `"localhost" (::1), port 5432`. */
const LOCAL_PORT = /(?:localhost|127\.0\.0\.1|::1)\W{1,6}(?:port\W)?(\d+)/g;
const LONGEST_OBSERVATION = 1500;

export interface CheckRequest {
  scenario: LoadedScenario;
  grader: Grader;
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
  driver?: Driver;
  timeoutSeconds?: number;
  /** The app is installed, built, tested and started under it. */
  confinement: Confinement;
  /**
   * Given where the folder is the agent's workspace in this very run. pdesk has then put no mask in it, and the
   * agent worked under the same confinement, so it knew which hosts are closed.
   */
  build?: Build;
  signal: AbortSignal;
  now(): number;
  onProgress(text: string): void;
}

export interface Checked {
  result: CheckResult;
  /** What `verify` takes: the trial's folder, or the one that stands in for it. */
  record: string;
  /** Holds `result.json` and the screenshots. */
  folder: string;
}

/** Seals an app, has the scenario's grader judge it, and stores the result. */
export async function checkApp(request: CheckRequest): Promise<Checked> {
  const { start, port, driver = "auto", timeoutSeconds, signal, now, onProgress } = request;
  const { grader, build } = request;
  const scenario = request.scenario.name;
  refuseFlags(request, grader);
  const appFolder = appFolderOf(request.app);
  await using stack = new AsyncDisposableStack();
  const trial = request.trial === undefined ? undefined : stack.use(holdTrial(request.trial));
  if (trial && trial.manifest.scenario !== scenario) {
    const problem = `${request.trial} is a trial of ${trial.manifest.scenario}, not of ${scenario}.`;
    throw usageError("wrong_scenario", problem, "Give the log of the trial that this app was built in.");
  }
  const record = trial?.folder ?? recordFolderFor(appFolder, request.out);
  const survey = surveyApp(appFolder, [
    record,
    realPathToBe(configFolder()),
    ...(trial ? [trial.logPath] : []),
  ]);
  refuseEarly(survey, grader, request);
  rememberKeyFiles(appFolder);
  const files = survey.kept.flatMap(({ type, path }) => (type === "file" ? join(appFolder, path) : []));
  if (trial) await recallSecrets(trial.folder, files, signal);

  const warnings = outwardLinks(survey.leftOut).map(
    (path) => `The link ${path} leads out of the app's folder and was left out.`,
  );
  const enclosure = stack.use(await request.confinement.enclose());
  let opened: { app: SealedApp; results: ReturnType<typeof openDraft> } | undefined;
  const key = await signingKey();
  let maskDoubt: string | undefined;
  const openApp = async (account: Record<string, string> = {}): Promise<SealedApp> => {
    if (opened) return opened.app;
    signal.throwIfAborted();
    if (!trial) stack.use(holdRecord(record));
    if (!request.buildGoesOn) trial?.endBuild("check", now);
    const copy = await copyApp(survey, join(stack.use(scratchFolder()).path, "app"), signal);
    const submission = request.submission ?? (await sealSubmission(record, copy, key, now(), signal));
    warnings.push(...maskedNotes(submission));
    if (!build) maskDoubt = await fillMasks(copy.folder, account, signal);
    onProgress(`Sealed submission ${submission.number}.`);
    const options = { start, timeoutSeconds, enclosure, signal, onProgress };
    const built = stack.use(await buildApp({ app: copy.folder, leftOut: copy.leftOut }, options));
    opened = { app: { ...built, submission }, results: stack.use(openDraft(record, "checks")) };
    return opened.app;
  };
  const whenOpen = (): NonNullable<typeof opened> => {
    if (!opened) throw new Error(`The grader of ${scenario} has not opened the app`);
    return opened;
  };

  let browser: string | undefined;
  const graded = await grader
    .grade({
      scenario: request.scenario,
      ...{ build, trial, start, port, driver, enclosure, openApp, signal, onProgress },
      async launchBrowser(options) {
        const launched = await launchBrowser({ ...options, enclosure, signal });
        browser = launched.name;
        return launched;
      },
      screenshot: picturesIn(() => whenOpen().results.folder),
      warn: (text) => warnings.push(text),
    })
    // Ctrl-C closes the browser under the grader, and what it makes of that is no verdict.
    .finally(() => signal.throwIfAborted());

  const { app, results } = whenOpen();
  const refusedHosts = enclosure.refusedHosts();
  const doubt =
    doubtFrom(survey.leftOut, app.steps) ??
    maskDoubt ??
    (build ? undefined : refusalDoubt([...refusedHosts, ...missedServers(app.steps, request.confinement)]));
  const checks = graded.map((check) => settled({ ...check, observed: maskKeys(check.observed) }, doubt));
  const result: CheckResult = {
    format: 1,
    passed: checks.every(({ status }) => status === "pass"),
    checks,
    scenario,
    checkedAt: now(),
    submission: { number: app.submission.number, seal: app.submission.digest },
    steps: app.steps.map((step) => ({ ...step, observed: maskKeys(step.observed) })),
    warnings: [...new Set(warnings)].slice(0, 20).map(maskKeys),
    driver,
    browser,
    confinement: request.confinement.kind,
    ...(refusedHosts.length > 0 && { refusedHosts }),
    version,
  };
  writeStored(join(results.folder, "result.json"), result);
  const { folder } = await results.seal(key, now());
  return { result, record, folder };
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
  if (grader.serves !== false) requireBrowser({ headed: driver === "human" });
  const plan = planApp(folder, leftOut, start);
  const byBrief = start === undefined && grader.runtime ? [grader.runtime] : [];
  if (!plan.start && byBrief.length === 0 && grader.serves !== false) throw noStartCommand(plan);
  requireRuntimes([...new Set([...byBrief, ...plan.needs])]);
}

/** An app that was built on an open network may need a host that is closed to it now. */
function refusalDoubt(refusedHosts: readonly string[]): string | undefined {
  if (refusedHosts.length === 0) return undefined;
  return `The app may have needed ${refusedHosts.slice(0, 3).join(" or ")}, which only --allow opens.`;
}

/** A closed port of this machine looks like any empty one, so only a failed step's last words show that it was wanted. */
function missedServers(steps: readonly Step[], { kind }: Confinement): string[] {
  if (kind === "none") return [];
  const said = steps.flatMap(({ status, output }) => (status === "fail" ? output : [])).join("\n");
  const named = Array.from(said.matchAll(LOCAL_PORT), ([, port]) => Number(port));
  const ports = /refused/i.test(said) ? portsInUse().filter((port) => named.includes(port)) : [];
  return [...new Set(ports)].map((port) => `localhost:${port}`);
}

function settled(check: Check, doubt: string | undefined): Check {
  const observed = check.observed.slice(0, LONGEST_OBSERVATION).toWellFormed();
  if (check.status !== "fail" || doubt === undefined) return { ...check, observed };
  return { ...check, status: "undetermined", observed: `${observed} ${doubt}` };
}
