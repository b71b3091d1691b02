import { type Variables, variablesIn } from "../../serve/scenario/variables.ts";
import { shellCommand } from "../../system/process/child.ts";
import { inherited } from "../../system/process/environment.ts";
import { lastWords, runToEnd, type ShellRun } from "../../system/process/shell-run.ts";
import { secretsInEnvironment } from "../../system/secrets/find.ts";
import { remember } from "../../system/secrets/known.ts";
import { type Finding, failUnseen, pass, undetermined } from "./finding.ts";
import type { Scene } from "./scene.ts";
import { apiFault } from "./stage.ts";

/** EX_TEMPFAIL, by which a command says that the fault is not the app's. */
const TRY_LATER = 75;
/** The shell could not run it, or a signal ended it. */
const NO_VERDICT = 126;

/** The variables that it printed, or why the step cannot go on. Its failure is never the app's. */
export async function prepare(
  scene: Scene,
  line: string,
  prefix: string | undefined,
  timeoutMs: number,
): Promise<{ printed: Variables } | Finding> {
  const ran = await ownCommand(scene, line, timeoutMs);
  if (ran.code !== 0) return undetermined(`The scenario's prepare command ${ending(ran, timeoutMs)}`);
  const entries = Object.entries(variablesIn(ran.stdout));
  const printed = Object.fromEntries(
    entries.map(([name, value]) => [prefix ? `${prefix}_${name}` : name, value]),
  );
  remember(secretsInEnvironment(printed));
  return { printed };
}

export async function judgeByCommand(scene: Scene, line: string, timeoutMs: number): Promise<Finding> {
  const ran = await ownCommand(scene, line, timeoutMs);
  const observed = `The scenario's command ${ending(ran, timeoutMs)}`;
  if (ran.code === 0) return pass("The scenario's command passed.");
  return ran.code === null || ran.code >= NO_VERDICT ? undetermined(observed) : failUnseen(observed);
}

/** Values reach it as variables, so that none is ever read as shell. */
async function ownCommand(
  { stage, variables, signal }: Scene,
  line: string,
  timeoutMs: number,
): Promise<ShellRun> {
  const appUrl = variables.PDESK_APP_URL && (await stage.enclosure.publish(variables.PDESK_APP_URL));
  const env = { ...inherited(() => true), ...variables, PDESK_APP_URL: appUrl ?? "" };
  await using ran = await runToEnd({
    argv: shellCommand(line),
    cwd: stage.backend.cwd,
    env,
    timeoutMs,
    signal,
  });
  signal.throwIfAborted();
  if (ran.code === TRY_LATER) throw apiFault("could not be used by one of the scenario's commands");
  if (ran.code !== 0) await stage.requireApi(true);
  return ran;
}

export function ending(ran: Pick<ShellRun, "code" | "stdout" | "stderr">, timeoutMs: number): string {
  const said = lastWords(ran);
  const how =
    ran.code === null ? `did not end within ${timeoutMs / 1000} s` : `ended with status ${ran.code}`;
  return `${how}${said ? `. It printed: ${said}` : "."}`;
}
