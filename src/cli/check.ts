import { BUILTINS } from "../builtin/index.ts";
import { type Checked, checkApp } from "../grade/check.ts";
import { graderOf } from "../grade/grader.ts";
import { readManifest } from "../record/manifest.ts";
import { configFolder } from "../record/seals/keys.ts";
import { trialFolderOf } from "../record/trial-paths.ts";
import { loadScenario } from "../serve/scenario/load.ts";
import { taskOf } from "../serve/scenario/tasks.ts";
import { checkReport } from "../show/check.ts";
import { checkWarningText } from "../show/check-warnings.ts";
import { refuseResubmission } from "../studies/discovery/record.ts";
import { EXIT, usageError } from "../system/error.ts";
import { confinementIfPossible } from "../system/process/find-confinement.ts";
import { command } from "./command.ts";
import { CONFINEMENT_FLAGS, parseConfinement } from "./confinement-flags.ts";
import { watchForInterrupt } from "./interrupt.ts";
import { print, printJson } from "./output.ts";
import { parsePort } from "./port.ts";
import { parseSeconds } from "./seconds.ts";
import { unlessStopped } from "./stopped.ts";

const NO_GRADER_REMEDY =
  "Give its outcomes `evidence` in scenario.yaml, or judge the trial with `pdesk review LOG`.";

export default command({
  name: "check",
  description: "Seal a built app, start a copy of it, and grade it in a browser",
  args: {
    scenario: {
      type: "positional",
      required: true,
      description: "parts-desk, team-room, lending-library, or a folder with a scenario.yaml",
    },
    app_dir: { type: "positional", required: true, description: "The app's folder, which is only read" },
    task: { type: "string", valueHint: "id", description: "Which task of a suite. Default: the trial's" },
    trial: {
      type: "string",
      valueHint: "log",
      description: "The trial that the app was built in; the result goes into it",
    },
    start: {
      type: "string",
      valueHint: "command",
      description: "The shell command that starts the app. Default: found from its files",
    },
    port: { type: "string", description: "The sandbox's port, where there is no --trial" },
    driver: {
      type: "enum",
      options: ["auto", "human"],
      description: "human opens a window for you to click in",
    },
    out: {
      type: "string",
      valueHint: "dir",
      description: "Where results go without --trial. Default: APP_DIR's name with .checks",
    },
    timeout: {
      type: "string",
      valueHint: "seconds",
      description: "The limit for each of install, build, test and start",
    },
    ...CONFINEMENT_FLAGS,
    json: { type: "boolean", description: "Print the result as JSON" },
  },
  repeatable: ["allow"],
  examples: [
    "pdesk check parts-desk ../my-app --trial html-only.log",
    "pdesk check ./my-api ../my-app --trial my-api.log",
    'pdesk check parts-desk ../my-app --start "python3 web.py"',
    "pdesk check team-room ../room --json",
  ],
  async run(args, all) {
    const { app_dir: app, trial, start, out, driver } = args;
    if (start?.trim() === "")
      throw usageError("usage", "--start is empty.", "Give a command, or leave it out.");
    const port = args.port === undefined ? undefined : parsePort(args.port);
    const timeoutSeconds = args.timeout === undefined ? undefined : parseSeconds(args.timeout);
    if (trial !== undefined) refuseResubmission(trial);
    const { signal } = watchForInterrupt();
    const rights = parseConfinement(all("allow"), args.unconfined);
    const confinement = await confinementIfPossible([configFolder()], rights);
    const check = async (): Promise<Checked> => {
      const scenario = await loadScenario(args.scenario, { builtins: BUILTINS });
      const recorded = trial === undefined ? undefined : readManifest(trialFolderOf(trial));
      const task = taskOf(
        scenario,
        args.task ?? (recorded?.scenario === scenario.name ? recorded.task : undefined),
      );
      const grader = await graderOf(scenario, task, BUILTINS);
      if (!grader)
        throw usageError("no_grader", `pdesk has no grader for "${args.scenario}".`, NO_GRADER_REMEDY);
      return await checkApp({
        ...{
          scenario,
          task,
          grader,
          app,
          trial,
          start,
          out,
          driver,
          port,
          timeoutSeconds,
          confinement,
          signal,
        },
        describe: checkWarningText,
        now: Date.now,
      });
    };
    const checked = await check().catch((error: unknown) => {
      throw unlessStopped(error, signal, "check", "Nothing was judged.");
    });

    const { result, record, folder } = checked;
    if (args.json) printJson({ ...result, folder, record });
    else print(checkReport(checked, process.cwd()));
    if (result.checks.some(({ status }) => status === "fail")) return EXIT.failed;
    return result.passed ? EXIT.done : EXIT.environment;
  },
});
