import { faultRemedy, faultText } from "../../../show/fault.ts";
import { environmentError } from "../../../system/error.ts";
import { scratchFolder } from "../../../system/process/scratch-folder.ts";
import type { AgentChoice, Assignment } from "../agent.ts";
import type { Driver, Setting } from "../driver.ts";
import { STALL_RETRIES } from "../ending.ts";
import type { Progress } from "../progress.ts";
import { startAgent } from "../start.ts";
import { lendLogins } from "./lend.ts";

const PROMPT = "This only checks that you can be reached. Use no tool, and reply with the word OK.";
const LIMIT_MS = 120_000;
const CODES: Record<string, string> = { auth: "not_logged_in", mcp: "no_mcp", searchMcp: "no_mcp" };

/** Sends one short prompt from a trial's environment. Throws exit 3 if no answer comes. */
export async function checkLogin(
  driver: Driver,
  choice: AgentChoice,
  { env, signal, needsMcp }: Pick<Assignment, "env" | "signal"> & Pick<Setting, "needsMcp">,
): Promise<void> {
  if (driver.isCommand) return;
  const providers = await lendLogins(driver.providers({ ...choice.env, ...env }), LIMIT_MS, signal);
  await using workspace = scratchFolder();
  const { fault } = await startAgent(driver, choice, {
    ...{ env, signal, needsMcp, providers },
    prompt: PROMPT,
    workspace: workspace.path,
    timeoutMs: LIMIT_MS,
    enough: isSettled,
  });
  if (fault) throw environmentError(CODES[fault.code] ?? "no_model", faultText(fault), faultRemedy(fault));
}

/** Left alone, an agent retries a refused key for minutes. */
function isSettled({ result, retrying }: Progress): boolean {
  return result !== undefined || (retrying?.count ?? 0) >= STALL_RETRIES;
}
