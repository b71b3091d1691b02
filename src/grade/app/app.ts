import { join } from "node:path";
import type { Step } from "../../record/formats/check.ts";
import type { LeftOut } from "../../record/formats/seal.ts";
import { copyFolder } from "../../system/copy-folder.ts";
import { type Enclosure, NO_ENCLOSURE } from "../../system/process/confinement.ts";
import { appEnvironment, type Environment } from "../../system/process/environment.ts";
import { copyPackageSettings, packageFiles, registryUrls } from "../../system/process/package-settings.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { runToEnd, type ShellRun } from "../../system/process/shell-run.ts";
import { rememberKeyFiles } from "../../system/secrets/sources.ts";
import { commandFor, type Place, shownCommand } from "./app-process.ts";
import { noStartCommand, type Plan, planApp, type Task } from "./plan/plan.ts";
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
  onProgress(text: string): void;
}

export interface StartOptions {
  /** Added to the minimal environment. */
  env?: Environment;
  /** A command line for the app's root folder, in place of the planned one. */
  command?: string;
  /** Called with each line that the app prints, for as long as it runs. */
  onLine?(line: string): void;
}

/** A copy of the built app, with a HOME of its own. What one start writes there, the next start of it finds. */
export interface AppCopy {
  folder: string;
  home: string;
  start(options?: StartOptions): Promise<RunningApp | FailedStart>;
  /** Runs a command line in the app's root folder, as the app itself would be run, to its end. */
  run(line: string, env: Environment, timeoutMs: number): Promise<Omit<ShellRun, typeof Symbol.asyncDispose>>;
}

export interface BuiltApp extends AsyncDisposable {
  /** The app as installed and built. It is for reading: tests and starts use copies. */
  folder: string;
  plan: Plan;
  /** The install and the build, then every test and start so far. */
  steps: Step[];
  /** `without` are paths from `folder`. The copy goes when the built app does. */
  copy(options?: { without?: readonly string[] }): AppCopy;
  /** Starts a new copy. */
  start: AppCopy["start"];
  /** Runs the app's own test, in a new copy. */
  test(): Promise<Step>;
}

/**
 * Installs and builds a copy of an app. A step that fails is recorded, and the app can still be tried.
 * A fault of the machine, such as a missing runtime or a registry out of reach, is thrown as exit 3.
 */
export async function buildApp(
  source: { app: string; leftOut: LeftOut[] },
  options: AppOptions,
): Promise<BuiltApp> {
  const { signal, onProgress, enclosure = NO_ENCLOSURE } = options;
  await using stack = new AsyncDisposableStack();
  const scratch = stack.use(scratchFolder()).path;
  const folder = join(scratch, "built/app");
  copyFolder(source.app, folder);
  const plan = planApp(folder, source.leftOut, options.start);
  await enclosure.admit(registryUrls());
  const steps: Step[] = [];
  const limitOf = (name: Step["name"]): number => (options.timeoutSeconds ?? LIMIT_SECONDS[name]) * 1000;
  const run = async (name: Step["name"], tasks: Task[], placeFor: (task: Task) => Place): Promise<Step> => {
    const step = await runStep(name, tasks, { placeFor, limitMs: limitOf(name), signal, onProgress });
    steps.push(step);
    return step;
  };

  {
    // The copies of the user's settings are gone before the app is started.
    await using downloads = scratchFolder();
    const [fetching, plain] = [
      // The user's caches are not shared, or one trial could leave something for the next.
      { ...appEnvironment(downloads.path), ...copyPackageSettings(downloads.path) },
      appEnvironment(join(scratch, "built/home")),
    ];
    const placeFor = ({ fetches }: Task): Place => ({
      folder,
      bins: plan.bins,
      enclosure,
      readable: fetches ? packageFiles() : [],
      env: fetches ? fetching : plain,
    });
    await run("install", plan.install, placeFor);
    await run("build", plan.build, placeFor);
    // A build may make keys of its own.
    rememberKeyFiles(folder);
  }

  let copies = 0;
  const newPlace = (without?: readonly string[]): Place & { home: string } => {
    const base = join(scratch, `copy-${++copies}`);
    const [copy, home] = [join(base, "app"), join(base, "home")];
    copyFolder(folder, copy, without);
    // A copy's installed programs still name their files in the folder where they were built.
    return { folder: copy, home, bins: plan.bins, enclosure, readable: [folder], env: appEnvironment(home) };
  };
  const copy: BuiltApp["copy"] = ({ without } = {}) => {
    const place = newPlace(without);
    return {
      folder: place.folder,
      home: place.home,
      async run(line, env, timeoutMs) {
        onProgress(`run: ${line}`);
        const command = commandFor({ line, cwd: plan.root }, { ...place, env: { ...place.env, ...env } });
        await using ran = await runToEnd({ ...command, timeoutMs, signal });
        signal.throwIfAborted();
        return ran;
      },
      async start({ env, command, onLine } = {}) {
        const task = command === undefined ? plan.start : { line: command, cwd: plan.root };
        if (!task) throw noStartCommand(plan);
        onProgress(`start: ${shownCommand(task)}`);
        const setting = { limitMs: limitOf("start"), signal, onLine };
        const app = await startApp(task, { ...place, env: { ...place.env, ...env } }, setting);
        steps.push(app.step);
        return app;
      },
    };
  };
  const owned = stack.move();
  return {
    folder,
    plan,
    steps,
    copy,
    start: (startOptions) => copy().start(startOptions),
    test: () => run("test", plan.test ? [plan.test] : [], () => newPlace()),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
