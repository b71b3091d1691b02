import { BUILTINS } from "../builtin/index.ts";
import { type Checked, checkApp } from "../grade/check.ts";
import { checkTasks } from "../grade/check-tasks.ts";
import { graderOf } from "../grade/grader.ts";
import type { TasksResult } from "../record/formats/task-check.ts";
import { readManifest } from "../record/manifest.ts";
import { configFolder } from "../record/seals/keys.ts";
import { trialFolderOf } from "../record/trial-paths.ts";
import { loadScenario } from "../serve/scenario/load.ts";
import { taskOf, tasksOf } from "../serve/scenario/tasks.ts";
import { checkReport } from "../show/check.ts";
import { tasksForTerminal, wordedTasks } from "../show/check-tasks.ts";
import { checkWarningText } from "../show/check-warnings.ts";
import { refuseResubmission } from "../studies/discovery/record.ts";
import { EXIT, type ExitCode, usageError } from "../system/error.ts";
import { warn } from "../system/log.ts";
import { confinementIfPossible } from "../system/process/find-confinement.ts";
import { command, misuseOf, textFlag } from "./command.ts";
import { CONFINEMENT_FLAGS, parseConfinement } from "./confinement-flags.ts";
import { parsePort, parseSeconds } from "./flag-values.ts";
import { unlessStopped, watchForInterrupt } from "./interrupt.ts";
import { print, printJson } from "./output.ts";

const NO_GRADER_REMEDY =
  "Give its outcomes `evidence` in scenario.yaml, or judge the trial with `pdesk review LOG`.";

export default command({
  name: "check",
  description: "Seal a built app and grade a copy of it, or with no app, test the scenario's own tasks",
  args: {
    scenario: {
      type: "positional",
      required: true,
      description: "parts-desk, team-room, lending-library, library-suite, or a folder with a scenario.yaml",
    },
    app_dir: {
      type: "positional",
      required: false,
      description:
        "The app's folder, which is only read. With none, each reference must pass, and each starter and wrong app fail",
    },
    task: textFlag("id", "Which task of a suite. Default: the trial's, or with no app, all"),
    trial: textFlag("log", "The trial that the app was built in; the result goes into it"),
    start: textFlag("command", "The shell command that starts the app. Default: found from its files"),
    port: { type: "string", description: "The sandbox's port, where there is no --trial" },
    driver: {
      type: "enum",
      options: ["auto", "human"],
      description: "human opens a window for you to click in",
    },
    out: textFlag("dir", "Where results go without --trial. Default: APP_DIR's name with .checks"),
    timeout: textFlag("seconds", "The limit for each of install, build, test and start"),
    ...CONFINEMENT_FLAGS,
    json: { type: "boolean", description: "Print the result as JSON" },
  },
  repeatable: ["allow"],
  examples: [
    "pdesk check parts-desk ../my-app --trial html-only.log",
    "pdesk check ./my-api ../my-app --trial my-api.log",
    'pdesk check parts-desk ../my-app --start "python3 web.py"',
    "pdesk check ./my-api",
    "pdesk check ./my-suite ../my-app --task add-search",
    "pdesk check team-room ../room --json",
  ],
  async run(args, all) {
    const { app_dir: app, trial, start, out, driver } = args;
    if (start?.trim() === "")
      throw usageError("usage", "--start is empty.", "Give a command, or leave it out.");
    const port = args.port === undefined ? undefined : parsePort(args.port);
    const timeoutSeconds = args.timeout === undefined ? undefined : parseSeconds(args.timeout);
    if (trial !== undefined && app === undefined) throw misuseOf("check")("Missing APP_DIR.");
    if (trial !== undefined) refuseResubmission(trial);
    const { signal } = watchForInterrupt();
    const rights = parseConfinement(all("allow"), args.unconfined);
    const confinement = await confinementIfPossible([configFolder()], rights);
    const request = {
      start,
      out,
      driver,
      port,
      timeoutSeconds,
      confinement,
      signal,
      describe: checkWarningText,
      now: Date.now,
    };
    try {
      const scenario = await loadScenario(args.scenario, { builtins: BUILTINS });
      const recorded = trial === undefined ? undefined : readManifest(trialFolderOf(trial));
      const id = args.task ?? (recorded?.scenario === scenario.name ? recorded.task : undefined);
      if (app === undefined) {
        const tasks = [];
        for (const task of tasksOf(scenario, id === undefined ? undefined : [id]))
          tasks.push({ task, grader: await graderOf(scenario, task, BUILTINS) });
        return showTasks(wordedTasks(await checkTasks({ ...request, scenario, tasks })), args.json);
      }
      const task = taskOf(scenario, id);
      const grader = await graderOf(scenario, task, BUILTINS);
      if (!grader)
        throw usageError(
          "no_grader",
          `pdesk has no grader for "${task.id ?? args.scenario}".`,
          NO_GRADER_REMEDY,
        );
      return showChecked(await checkApp({ ...request, scenario, task, grader, app, trial }), args.json);
    } catch (error) {
      throw unlessStopped(error, signal, "check", "Nothing was judged.");
    }
  },
});

function showChecked(checked: Checked, json: boolean | undefined): ExitCode {
  const { result, record, folder } = checked;
  if (json) printJson({ ...result, folder, record });
  else print(checkReport(checked, process.cwd()));
  if (result.checks.some(({ status }) => status === "fail")) return EXIT.failed;
  return result.passed ? EXIT.done : EXIT.environment;
}

function showTasks(result: TasksResult, json: boolean | undefined): ExitCode {
  for (const warning of result.warnings) warn(warning);
  if (json) printJson(result);
  else print(tasksForTerminal(result, process.cwd()));
  return result.passed ? EXIT.done : EXIT.failed;
}
