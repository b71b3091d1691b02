import { shellCommand } from "../../../system/process/child.ts";
import type { AgentChoice } from "../agent.ts";
import type { Driver, LaunchContext } from "../driver.ts";
import { MODEL_VARIABLES } from "../index.ts";
import { accessFor } from "./access.ts";
import { describeCommand, findCommand } from "./find.ts";
import { watchCommand } from "./watch.ts";

export function commandDriver(line: string, choice: AgentChoice): Driver {
  const command = findCommand(line, choice);
  return {
    ...accessFor(line, "toCommands"),
    name: "The command",
    about: { name: "cmd", ...describeCommand(line, command) },
    connectsToMcp: false,
    readable: command.readable,
    named: command.named,
    isCommand: true,
    launch: (context) => ({
      argv: shellCommand(command.line),
      env: trialVariables(choice, context),
      input: context.prompt,
      ...watchCommand(context, command.program),
    }),
  };
}

/** What a program that pdesk does not know is told of its trial. */
export function trialVariables(
  { model }: AgentChoice,
  { sandboxUrl, docsMcpUrl, searchMcpUrl }: LaunchContext,
): Record<string, string> {
  return {
    ...(model !== undefined &&
      Object.fromEntries(["PDESK_MODEL", ...MODEL_VARIABLES].map((name) => [name, model]))),
    ...(sandboxUrl && { PDESK_SANDBOX_URL: sandboxUrl }),
    ...(docsMcpUrl && { PDESK_MCP_URL: docsMcpUrl }),
    ...(searchMcpUrl && { PDESK_SEARCH_MCP_URL: searchMcpUrl }),
  };
}
