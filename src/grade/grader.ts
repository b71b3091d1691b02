import type { Check, CheckWarning } from "../record/formats/check.ts";
import type { HeldTrial } from "../record/held-trial.ts";
import type { Backend } from "../serve/sandbox/api.ts";
import type { BuiltinApi } from "../serve/scenario/builtin.ts";
import type { LoadedScenario } from "../serve/scenario/load.ts";
import type { ScenarioTask } from "../serve/scenario/tasks.ts";
import type { Enclosure } from "../system/process/confinement.ts";
import type { BuiltApp } from "./app/app.ts";
import type { OpenBrowser } from "./browser/browser.ts";
import type { Picture } from "./browser/screenshot.ts";
import type { Workbench, WorkbenchContext } from "./review/workbench.ts";

/** `--driver`: whether pdesk or a person works the page. */
export type DriverChoice = "auto" | "human";

/** What `run` knows of the agent's work, and a `check` by hand does not. */
export interface Build {
  /** The account that the app was built with. */
  backend?: Backend;
}

export interface GradingContext {
  /** With the docs of the trial's arm, where those are known. */
  scenario: LoadedScenario;
  task: ScenarioTask;
  build?: Build;
  trial?: Pick<HeldTrial, "logPath" | "folder" | "manifest">;
  /** `--start`, which the built app already follows. */
  start?: string;
  port?: number;
  driver: DriverChoice;
  /** Where the app runs. The grader admits its sandbox to it. */
  enclosure: Enclosure;
  /** The check's one browser. It is started at the first call, and closed when the check ends or on Ctrl-C. */
  browser(): Promise<OpenBrowser>;
  screenshot: Picture;
  warn(warning: CheckWarning): void;
  /** A warning as a sentence, for a verdict that it puts in doubt. */
  describe(warning: CheckWarning): string;
  signal: AbortSignal;
}

export interface Grader {
  /** Which of the flags that not every grader has a use for this one takes. */
  takes: readonly ("port" | "driver")[];
  /** The program that starts the app, where the scenario's brief lays that down and pdesk need not find it. */
  runtime?: string;
  /** False where the app is a program that comes to an end, so that it needs no start command. */
  serves?: boolean;
  /** True where an outcome runs a program of the app. */
  runsPrograms?: boolean;
  /** False where the app is a program or a back end, so that it needs no browser. */
  showsPage?: boolean;
  /** True where a page that calls the API may be the whole app, with no program behind it. */
  acceptsPageAlone?: boolean;
  /** The outcomes that it leaves to a review. */
  unjudged?: readonly number[];
  /** Of the user's files that it runs, by name. */
  digests?: Record<string, string>;
  /** Starts what the app will need, such as its API. Nothing has been sealed yet, so a grader refuses here. */
  open(context: GradingContext): Promise<Grading>;
}

/** A grader that is ready for one app. */
export interface Grading extends AsyncDisposable {
  /** An app that was stored with masks gets these values in their place. */
  account?: Record<string, string>;
  /** What it starts the app with. The starter's own tests get the same. */
  appEnv?: Record<string, string>;
  /** Every check, in order. The app's install, build, starts and test are recorded without the grader's help. */
  judge(app: BuiltApp): Promise<Check[]>;
}

/** What grading and reviewing need of a built-in scenario. */
export interface BuiltinGrading extends BuiltinApi {
  grader(): Promise<Grader>;
  workbench(context: WorkbenchContext): Promise<Workbench>;
  /** For a reviewer: the evidence that each outcome needs, by id. */
  whatToSee?: Record<number, string>;
}

export type BuiltinGraders = ReadonlyMap<string, BuiltinGrading>;

/** The built-in grader that a scenario names, or one that follows the evidence of the task's outcomes. Undefined with neither. */
export async function graderOf(
  scenario: LoadedScenario,
  task: ScenarioTask,
  builtins: BuiltinGraders,
): Promise<Grader | undefined> {
  if (scenario.grader !== undefined) return await builtins.get(scenario.grader)?.grader();
  const plan = await (await import("./steps/plan.ts")).planGrading(scenario, task);
  return plan && (await import("./steps/grader.ts")).evidenceGrader(plan);
}
