import type { AgentRun } from "./agent.ts";

const DECORATION = /[*_`~"'“”#>]/g;
/** A remark may follow the word, but not the other word, as when the instruction is only repeated. */
const CLAIM = /^[^\p{L}\d]*result\s*:[^\p{L}\d]*(done|failed)(?:\s*$|\s*[^\p{L}\d\s|/?](?!.*result\s*:))/iu;

/** What the last line of the agent's last message says of its work. */
export function claimIn(message: string): AgentRun["claim"] {
  const lines = message.slice(-4000).replace(DECORATION, "").split("\n");
  const last = lines.findLast((line) => /[\p{L}\d]/u.test(line)) ?? "";
  const word = CLAIM.exec(last)?.[1]?.toLowerCase();
  return word === "done" || word === "failed" ? word : null;
}
