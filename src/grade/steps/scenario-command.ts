import { shellCommand } from "../../system/process/child.ts";
import { inherited } from "../../system/process/environment.ts";
import { lastWords, runToEnd, type ShellRun } from "../../system/process/shell-run.ts";
import { apiFault } from "./sandbox.ts";
import type { StepContext } from "./step-kind.ts";

/** EX_TEMPFAIL, by which a command says that the fault is not the app's. */
const TRY_LATER = 75;

/** Runs a command that the scenario's author wrote. Values reach it as variables, so none is ever read as shell. */
export async function runScenarioCommand(
  { sandbox, variables, timeoutMs, signal }: StepContext,
  line: string,
): Promise<ShellRun> {
  const appUrl = variables.PDESK_APP_URL && (await sandbox.enclosure.publish(variables.PDESK_APP_URL));
  const env = { ...inherited(() => true), ...variables, PDESK_APP_URL: appUrl ?? "" };
  await using ran = await runToEnd({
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
