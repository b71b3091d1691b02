import type { CommandAgent } from "../definition.ts";

export const command: CommandAgent = {
  kind: "command",
  id: "cmd",
  help: "a shell command with the prompt on stdin, which claims success by exiting 0",
  driver: async (line, choice) => (await import("./driver.ts")).commandDriver(line, choice),
};
