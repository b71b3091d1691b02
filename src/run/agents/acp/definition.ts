import type { CommandAgent } from "../definition.ts";

export const acp: CommandAgent = {
  kind: "command",
  id: "acp",
  help: null,
  driver: async (line, choice) => (await import("./driver.ts")).acpDriver(line, choice),
};
