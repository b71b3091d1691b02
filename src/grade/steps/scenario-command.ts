import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Variables, variablesIn } from "../../serve/scenario/variables.ts";
import { shellCommand } from "../../system/process/child.ts";
import { inherited } from "../../system/process/environment.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { lastWords, runToEnd, type ShellRun } from "../../system/process/shell-run.ts";
import { secretsInEnvironment } from "../../system/secrets/find.ts";
import { remember } from "../../system/secrets/known.ts";
import { apiFault } from "./sandbox.ts";
import type { StepContext } from "./step-kind.ts";

/** EX_TEMPFAIL, by which a command says that the fault is not the app's. */
const TRY_LATER = 75;
/** Variables become a command's environment, and no program can be started with much more in one. */
const LONGEST_VALUE = 100_000;

/**
 * Runs a command that the scenario's author wrote. Values reach it as variables, so none is ever read as shell.
 * The output of the last action is its input.
 */
export async function runScenarioCommand(
  { sandbox, variables, state, timeoutMs, signal }: StepContext,
  line: string,
): Promise<ShellRun> {
  const appUrl = variables.PDESK_APP_URL && (await sandbox.enclosure.publish(variables.PDESK_APP_URL));
  const env = { ...inherited(() => true), ...variables, PDESK_APP_URL: appUrl ?? "" };
  const { output } = state.lastAction;
  await using scratch = output && scratchFolder();
  if (output && scratch) {
    const stderr = join(scratch.path, "stderr");
    writeFileSync(stderr, output.stderr);
    Object.assign(env, { PDESK_STATUS: String(output.status), PDESK_STDERR_FILE: stderr });
  }
  await using ran = await runToEnd({
    stdin: output?.text,
    argv: shellCommand(line),
    cwd: sandbox.backend.cwd,
    env,
    timeoutMs,
    signal,
  });
  signal.throwIfAborted();
  if (ran.code === TRY_LATER) throw apiFault("could not be used by one of the scenario's commands");
  if (ran.code !== 0) await sandbox.requireApi(true);
  return ran;
}

/** The rest of a sentence whose subject is a command. */
export function describeEnding(ran: Pick<ShellRun, "code" | "stdout" | "stderr">, timeoutMs: number): string {
  const said = lastWords(ran);
  const how =
    ran.code === null ? `did not end within ${timeoutMs / 1000} s` : `ended with status ${ran.code}`;
  return `${how}${said ? `. It printed: ${said}` : "."}`;
}

/** Adds the variables that were printed, each under the prefix if there is one. */
export function addVariables(variables: Variables, printed: string, prefix: string | undefined): void {
  const added = Object.fromEntries(
    Object.entries(variablesIn(printed))
      .filter(([, value]) => value.length <= LONGEST_VALUE)
      .map(([name, value]) => [prefix ? `${prefix}_${name}` : name, value]),
  );
  remember(secretsInEnvironment(added));
  Object.assign(variables, added);
}
