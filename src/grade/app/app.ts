import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Step } from "../../record/formats/check.ts";
import type { LeftOut } from "../../record/formats/seal.ts";
import { copyFolder } from "../../system/copy-folder.ts";
import { progress } from "../../system/log.ts";
import { type Enclosure, NO_ENCLOSURE } from "../../system/process/confinement.ts";
import { appEnvironment, type Environment } from "../../system/process/environment.ts";
import { copyPackageSettings, packageFiles, registryUrls } from "../../system/process/package-settings.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { runToEnd, type ShellOptions, type ShellRun } from "../../system/process/shell-run.ts";
import { rememberKeyFiles } from "../../system/secrets/sources.ts";
import { confinedCommand, type RunLocation, shownCommand } from "./app-process.ts";
import type { InstalledPackages } from "./packages.ts";
import { type AppCommand, type AppPlan, noStartCommand, planApp } from "./plan/plan.ts";
import { runStep } from "./run-step.ts";
import { type FailedStart, type RunningApp, startApp } from "./start-app.ts";

export type { FailedStart, RunningApp } from "./start-app.ts";

export const LIMIT_SECONDS: Record<Step["name"], number> = { install: 600, build: 600, test: 60, start: 90 };

export interface AppOptions {
  /** A shell command line, which replaces the start command that pdesk would find. */
  start?: string;
  /** Replaces the time limit of every step. */
  timeoutSeconds?: number;
  /** Every command of the app runs in it. */
  enclosure?: Enclosure;
  /** Those of the starter that the app grew from. */
  packages?: InstalledPackages;
  signal: AbortSignal;
}

export interface StartOptions {
  /** Added to the minimal environment. */
  env?: Environment;
  /** A command line for the app's root folder, in place of the planned one. */
  command?: string;
  /** Called with each line that the app prints, for as long as it runs. */
  onLine?(line: string): void;
  /** It is a back end, so no page is waited for once it answers. */
  hasNoPage?: boolean;
}

export interface RunOptions extends Pick<ShellOptions, "stdin" | "keptBytes" | "timeoutMs"> {
  /** Added to the minimal environment. */
  env: Environment;
  /** A path from `folder`, to run in instead of `workFolder`. */
  cwd?: string;
}

/** A copy of the built app, with a HOME of its own. What one start writes there, the next start of it finds. */
export interface AppCopy {
  folder: string;
  /** `folder`, or the one below it that holds the whole app. */
  workFolder: string;
  home: string;
  start(options?: StartOptions): Promise<RunningApp | FailedStart>;
  /** Runs a command line in `workFolder`, as the app itself would be run, to its end. */
  run(line: string, options: RunOptions): Promise<Omit<ShellRun, typeof Symbol.asyncDispose>>;
}

export interface BuiltApp extends AsyncDisposable {
  /** The app as installed and built. It is for reading: tests and starts use copies. */
  folder: string;
  plan: AppPlan;
  /** The install and the build, then every test and start so far. */
  steps: Step[];
  /** `without` are paths from `folder`. The copy goes when the built app does. */
  copy(options?: { without?: readonly string[] }): AppCopy;
  /** Starts a new copy. */
  start: AppCopy["start"];
  /** Runs the app's own test, in a new copy. */
  test(options?: { command?: AppCommand; env?: Environment }): Promise<Step>;
  /** The install or build of the app's main manifest, if that failed. */
  broken(): Step | undefined;
  /** A sentence for `excused`, where pdesk guessed the start command and no start by it has worked. */
  startDoubt(): string | undefined;
}

interface AppState extends AppOptions, Pick<BuiltApp, "folder" | "plan" | "steps"> {
  enclosure: Enclosure;
  /** Holds the built app and its copies. */
  scratch: string;
  copies: number;
  /** Whether each start by a guessed command worked. */
  guesses: boolean[];
}

/**
 * Installs and builds a copy of an app. A step that fails is recorded, and the app can still be tried.
 * A fault of the machine, such as a missing runtime or a registry out of reach, is thrown as exit 3.
 */
export async function buildApp(
  source: { app: string; leftOut: LeftOut[] },
  options: AppOptions,
): Promise<BuiltApp> {
  const { enclosure = NO_ENCLOSURE } = options;
  await using stack = new AsyncDisposableStack();
  const scratch = stack.use(scratchFolder()).path;
  const folder = join(scratch, "built/app");
  copyFolder(source.app, folder);
  const plan = planApp(folder, source.leftOut, options.start);
  await enclosure.admit(registryUrls());
  const app: AppState = { ...options, enclosure, scratch, folder, plan, steps: [], copies: 0, guesses: [] };
  await installAndBuild(app);

  const owned = stack.move();
  return {
    folder,
    plan,
    steps: app.steps,
    copy: ({ without } = {}) => copyOf(app, without),
    start: (startOptions) => copyOf(app).start(startOptions),
    test: ({ command = plan.test, env } = {}) =>
      recordStep(app, "test", command ? [command] : [], () => withVariables(newCopy(app), env)),
    broken: () => brokenStep(app),
    startDoubt: () => startDoubt(app),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

function brokenStep({ plan, steps }: AppState): Step | undefined {
  const own = [...plan.install, ...plan.build].filter(({ guessed }) => !guessed).map(shownCommand);
  return steps.find(({ status, command }) => status === "fail" && own.includes(command ?? ""));
}

/** No command could start an app that does not install or build, so that failure is its own. */
function startDoubt(app: AppState): string | undefined {
  const { plan, guesses } = app;
  if (!plan.start || guesses.length === 0 || guesses.includes(true) || brokenStep(app)) return undefined;
  return `The app does not say how it is started, and \`${shownCommand(plan.start)}\` was a guess. Check it again with --start.`;
}

/** For the commands that download. `home` gets copies of the user's settings, so it must go before the app is started. */
export function fetchingLocation(
  folder: string,
  { bins }: AppPlan,
  enclosure: Enclosure,
  home: string,
): RunLocation {
  // The user's caches are not shared, or one trial could leave something for the next.
  const env = { ...appEnvironment(home), ...copyPackageSettings(home) };
  return { folder, bins, enclosure, readable: packageFiles(), env };
}

async function installAndBuild(app: AppState): Promise<void> {
  const { folder, plan, enclosure, scratch } = app;
  await using downloads = scratchFolder();
  const fetching = fetchingLocation(folder, plan, enclosure, downloads.path);
  const plain = { ...fetching, readable: [], env: appEnvironment(join(scratch, "built/home")) };
  await install(app, fetching, downloads.path);
  await recordStep(app, "build", plan.build, ({ fetches }) => (fetches ? fetching : plain));
  // A build may make keys of its own.
  rememberKeyFiles(folder);
}

/** An app gets a copy of its starter's packages, and installs only what it has changed. */
async function install(app: AppState, location: RunLocation, home: string): Promise<void> {
  const { folder, plan, packages, steps, signal } = app;
  const fit = packages?.fit(folder, plan) ?? "none";
  const began = performance.now();
  const copied = packages && fit !== "none" ? await packages.copyInto(folder, signal) : [];
  await packages?.fillHome(home, folder, signal);
  if (fit === "all") {
    const [observed, ms] = [
      "It got a copy of the starter's packages.",
      Math.round(performance.now() - began),
    ];
    steps.push({ name: "install", status: "pass", command: null, observed, ms, output: [] });
    return;
  }
  const { status } = await recordStep(app, "install", plan.install, () => location);
  if (status !== "fail" || copied.length === 0) return;
  // The copy is pdesk's doing, and must not be why an app fails.
  steps.pop();
  for (const path of copied) rmSync(join(folder, path), { recursive: true, force: true });
  await recordStep(app, "install", plan.install, () => location);
}

async function recordStep(
  app: AppState,
  name: Step["name"],
  commands: AppCommand[],
  locationFor: (command: AppCommand) => RunLocation,
): Promise<Step> {
  const { signal } = app;
  const step = await runStep(name, commands, {
    locationFor,
    limitMs: limitOf(app, name),
    signal,
  });
  app.steps.push(step);
  return step;
}

function limitOf({ timeoutSeconds }: AppOptions, name: Step["name"]): number {
  return (timeoutSeconds ?? LIMIT_SECONDS[name]) * 1000;
}

function newCopy(app: AppState, without?: readonly string[]): RunLocation & { home: string } {
  const { folder, plan, enclosure } = app;
  const base = join(app.scratch, `copy-${++app.copies}`);
  const [copy, home] = [join(base, "app"), join(base, "home")];
  copyFolder(folder, copy, without);
  // A copy's installed programs still name their files in the folder where they were built.
  return { folder: copy, home, bins: plan.bins, enclosure, readable: [folder], env: appEnvironment(home) };
}

function withVariables(location: RunLocation, env: Environment | undefined): RunLocation {
  return { ...location, env: { ...location.env, ...env } };
}

function copyOf(app: AppState, without?: readonly string[]): AppCopy {
  const { plan, signal } = app;
  const location = newCopy(app, without);
  return {
    folder: location.folder,
    workFolder: join(location.folder, plan.top),
    home: location.home,
    async run(line, { env, cwd = plan.top, ...options }) {
      progress(`run: ${line}`);
      const confined = confinedCommand({ line, cwd }, withVariables(location, env));
      await using ran = await runToEnd({ ...confined, ...options, signal });
      signal.throwIfAborted();
      return ran;
    },
    async start({ env, command: line, onLine, hasNoPage } = {}) {
      const command = line === undefined ? plan.start : { line, cwd: plan.root };
      if (!command) throw noStartCommand(plan);
      progress(`start: ${shownCommand(command)}`);
      const started = await startApp(command, withVariables(location, env), {
        limitMs: limitOf(app, "start"),
        signal,
        onLine,
        hasNoPage,
      });
      app.steps.push(started.step);
      if (command.guessed) app.guesses.push(started.started && (started.hasPage || hasNoPage === true));
      return started;
    },
  };
}
