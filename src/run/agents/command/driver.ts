import { shellCommand } from "../../../system/process/child.ts";
import type { AgentChoice } from "../agent.ts";
import { accessFor } from "../borrowed-access.ts";
import type { Driver } from "../driver.ts";
import { describeCommand, findCommand } from "./find.ts";
import { trialVariables } from "./variables.ts";
import { watchCommand } from "./watch.ts";

export function commandDriver(line: string, choice: AgentChoice): Driver {
  const command = findCommand(line, choice);
  return {
    ...accessFor(line, false),
    name: "The command",
    about: { name: "cmd", ...describeCommand(line, command) },
    connectsToMcp: false,
    readable: command.readable,
    named: command.named,
    isCommand: true,
    launch: (setting) => ({
      argv: shellCommand(command.line),
      env: trialVariables(choice, setting),
      input: setting.prompt,
      ...watchCommand(setting, command.program),
    }),
  };
}
