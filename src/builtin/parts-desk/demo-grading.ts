import { join } from "node:path";
import { buildApp } from "../../grade/app/app.ts";
import { runGrader } from "../../grade/run-grader.ts";
import type { Check } from "../../record/formats/check.ts";
import { copyOnce } from "../../serve/sandbox/proxy/upstream-command.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import { EVAL_DATA } from "../../serve/scenario/scenario-file.ts";
import { taskOf } from "../../serve/scenario/tasks.ts";
import { checkWarningText } from "../../show/check-warnings.ts";
import { EXIT, PdeskError } from "../../system/error.ts";
import { warn, withoutProgress } from "../../system/log.ts";
import { NO_ENCLOSURE } from "../../system/process/confinement.ts";
import { requirePosix } from "../../system/process/posix.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { shellWord } from "../../system/shell/word.ts";
import grader from "./grading/grader.ts";

/** `checks` is null where the machine cannot grade, and `skipped` then says why. */
export interface ReferenceResult {
  checks: Check[] | null;
  skipped?: string;
}

/** Grades the built-in reference app. Nothing is sealed or kept, and pdesk itself is the app's runtime. */
export async function gradeReference(
  scenario: LoadedScenario,
  signal: AbortSignal,
  say: (line: string) => void,
): Promise<ReferenceResult> {
  try {
    const checks = await withoutProgress(() => grade(scenario, signal));
    for (const { id, name, status } of checks) say(`${status}  ${id}. ${name}`);
    say(
      `The reference app passed ${checks.filter(({ status }) => status === "pass").length} of ${checks.length}.`,
    );
    return { checks };
  } catch (error) {
    if (signal.aborted || !(error instanceof PdeskError) || error.exitCode !== EXIT.environment) throw error;
    const skipped = `${error.message} ${error.remedy}`;
    say(`Not graded: ${skipped}`);
    return { checks: null, skipped };
  }
}

async function grade(scenario: LoadedScenario, signal: AbortSignal): Promise<Check[]> {
  requirePosix("Grading");
  await using stack = new AsyncDisposableStack();
  const app = copyOnce(join(EVAL_DATA, "parts-desk/reference"), join(stack.use(scratchFolder()).path, "app"));
  const start = `BUN_BE_BUN=1 ${shellWord(process.execPath)} server.js`;
  const { checks, warnings } = await runGrader(
    grader,
    {
      scenario,
      task: taskOf(scenario),
      enclosure: NO_ENCLOSURE,
      port: 0,
      driver: "auto",
      describe: checkWarningText,
      signal,
    },
    async () => ({ app: stack.use(await buildApp({ app, leftOut: [] }, { start, signal })) }),
  );
  for (const warning of warnings) warn(checkWarningText(warning));
  return checks;
}
