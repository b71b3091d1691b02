import { usageError } from "../../system/error.ts";
import type { Environment } from "../../system/process/environment.ts";
import { SHORTEST_SECRET } from "../../system/secrets/looks.ts";
import type { AgentChoice } from "./agent.ts";

const NAME = "PARALLEL_API_KEY";

/** The search provider's key, if it is set and long enough to be told from other text. */
function searchKeys(): string[] {
  const key = process.env[NAME]?.trim() ?? "";
  return key.length >= SHORTEST_SECRET ? [key] : [];
}

function holdsIt(name: string, value: string): boolean {
  return name.toUpperCase() === NAME || searchKeys().some((key) => value.includes(key));
}

/** With the key, an agent could search where no ledger sees it. An arm or an .npmrc can ask for any variable. */
export function withoutSearchKey(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => !holdsIt(name, value)));
}

export function refuseSearchKey({ agent, resumeCommand = "", env }: AgentChoice): void {
  const variable = Object.entries(env).find(([name, value]) => holdsIt(name, value))?.[0];
  const lines = Object.entries({ "--agent": agent, "--debrief": resumeCommand });
  const place = lines.find(([, line]) => holdsIt("", line))?.[0] ?? (variable && `--env ${variable}`);
  if (!place) return;
  throw usageError(
    "search_key",
    `${place} would give the agent ${NAME}, which stays inside pdesk.`,
    "Leave it out. Where a run needs search, pdesk serves it to the agent as tools.",
  );
}
