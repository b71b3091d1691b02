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
import { type AppCommand, type AppPlan, noStartCommand, planApp } from "./plan/plan.ts";
import { runStep } from "./run-step.ts";
import { type FailedStart, type RunningApp, startApp } from "./start-app.ts";

export type { FailedStart, RunningApp } from "./start-app.ts";

const LIMIT_SECONDS: Record<Step["name"], number> = { install: 600, build: 600, test: 60, start: 90 };

export interface AppOptions {
  /** A shell command line, which replaces the start command that pdesk would find. */
  start?: string;
  /** Replaces the time limit of every step. */
  timeoutSeconds?: number;
  /** Every command of the app runs in it. */
  enclosure?: Enclosure;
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
  test(): Promise<Step>;
}

interface AppState extends AppOptions, Pick<BuiltApp, "folder" | "plan" | "steps"> {
  enclosure: Enclosure;
  /** Holds the built app and its copies. */
  scratch: string;
  copies: number;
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
  const app: AppState = { ...options, enclosure, scratch, folder, plan, steps: [], copies: 0 };
  await installAndBuild(app);

  const owned = stack.move();
  return {
    folder,
    plan,
    steps: app.steps,
    copy: ({ without } = {}) => copyOf(app, without),
    start: (startOptions) => copyOf(app).start(startOptions),
    test: () => recordStep(app, "test", plan.test ? [plan.test] : [], () => newCopy(app)),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

async function installAndBuild(app: AppState): Promise<void> {
  const { folder, plan, enclosure, scratch } = app;
  // The copies of the user's settings are gone before the app is started.
  await using downloads = scratchFolder();
  // The user's caches are not shared, or one trial could leave something for the next.
  const fetching = { ...appEnvironment(downloads.path), ...copyPackageSettings(downloads.path) };
  const plain = appEnvironment(join(scratch, "built/home"));
  const locationFor = ({ fetches }: AppCommand): RunLocation => ({
    folder,
    bins: plan.bins,
    enclosure,
    readable: fetches ? packageFiles() : [],
    env: fetches ? fetching : plain,
  });
  await recordStep(app, "install", plan.install, locationFor);
  await recordStep(app, "build", plan.build, locationFor);
  // A build may make keys of its own.
  rememberKeyFiles(folder);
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

function copyOf(app: AppState, without?: readonly string[]): AppCopy {
  const { plan, signal } = app;
  const location = newCopy(app, without);
  const locationWith = (env?: Environment): RunLocation => ({
    ...location,
    env: { ...location.env, ...env },
  });
  return {
    folder: location.folder,
    workFolder: join(location.folder, plan.top),
    home: location.home,
    async run(line, { env, ...options }) {
      progress(`run: ${line}`);
      const confined = confinedCommand({ line, cwd: plan.top }, locationWith(env));
      await using ran = await runToEnd({ ...confined, ...options, signal });
      signal.throwIfAborted();
      return ran;
    },
    async start({ env, command: line, onLine, hasNoPage } = {}) {
      const command = line === undefined ? plan.start : { line, cwd: plan.root };
      if (!command) throw noStartCommand(plan);
      progress(`start: ${shownCommand(command)}`);
      const started = await startApp(command, locationWith(env), {
        limitMs: limitOf(app, "start"),
        signal,
        onLine,
        hasNoPage,
      });
      app.steps.push(started.step);
      return started;
    },
  };
}
