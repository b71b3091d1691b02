import type { ConfinementChoice } from "../system/process/find-confinement.ts";
import { parseAllowed } from "../system/process/network/addresses.ts";
import { textFlag } from "./command.ts";

/** For every command that starts an agent or its app. */
export const CONFINEMENT_FLAGS = {
  allow: textFlag("HOST[:PORT]", "Open one more address to the agent and its app. May be repeated"),
  unconfined: {
    type: "boolean",
    description: "Let the agent and its app reach all your files and the whole network",
  },
} as const;

export function parseConfinement(allow: readonly string[], unconfined = false): ConfinementChoice {
  return { allow: parseAllowed(allow), unconfined };
}
