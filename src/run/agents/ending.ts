import { AGENT_FAULTS, type AgentFaultCode, type Fault } from "../../record/formats/fault.ts";
import { kindOfStatusIn, mayBeProvoked } from "../../record/transcripts/model-error.ts";
import { maskKeys } from "../../system/secrets/mask.ts";
import type { AgentRun } from "./agent.ts";
import type { Driver } from "./driver.ts";
import type { Progress } from "./progress.ts";

/** A request that fails just as time runs out did not end the run. A stall this long, or this stubborn, may have. */
const STALL_SHARE = 0.1;
export const STALL_RETRIES = 3;
const LONGEST_STALL_MS = 5 * 60_000;
const DECORATION = /[*_`~"'“”#>]/g;
/** A remark may follow the word, but not the other word, as when the instruction is only repeated. */
const CLAIM = /^[^\p{L}\d]*result\s*:[^\p{L}\d]*(done|failed)(?:\s*$|\s*[^\p{L}\d\s|/?](?!.*result\s*:))/iu;

/** Codex waits for a lost network without end, which would cost each trial its whole time limit. */
export function isStuck({ retrying }: Progress): boolean {
  return (
    retrying !== undefined &&
    retrying.count >= STALL_RETRIES &&
    Date.now() - retrying.since > LONGEST_STALL_MS
  );
}

export interface Ending {
  progress: Progress;
  timedOut: boolean;
  timeoutMs: number;
  endedAt: number;
  /** The end of what it printed that was not JSON. */
  lastLines: readonly string[];
}

type EndingFault = { kind: AgentFaultCode; text?: string };

/** The fault that ended a run, if one did. Whatever went wrong earlier and was got over does not count. */
export function endingFault(ending: Ending): EndingFault | undefined {
  const { progress, timedOut, lastLines } = ending;
  const { result, retrying, modelSpoke, mcpFailure, isOpaque } = progress;
  if (mcpFailure) return mcpFailure;
  if (result && !result.error) return undefined;
  const error = result?.error ?? retrying;
  if (!error) {
    if (modelSpoke) return undefined;
    if (!timedOut) return { kind: "start", text: lastLines.join(" ") };
    return { kind: isOpaque ? "mute" : "silent" };
  }

  const { text, kind: told = kindOfStatusIn(text) ?? "unexplained" } = error;
  if (!modelSpoke) return { kind: told === "own" || told === "unexplained" ? "refused" : told, text };
  if (told === "own") return undefined;
  const kind = mayBeProvoked(text) ? "unexplained" : told;
  if (result || !retrying || !timedOut) return { kind, text };
  // The agent had the rest of its time, so only a stall that took most of it is sure to be what ended the run.
  const share = (ending.endedAt - retrying.since) / ending.timeoutMs;
  if (share > 0.5) return { kind, text };
  return share >= STALL_SHARE || retrying.count >= STALL_RETRIES ? { kind: "stalled", text } : undefined;
}

/** `said` is the error as the agent gave it. Its start is kept, masked and on one line. */
export function faultOf(
  driver: Pick<Driver, "name" | "loginRemedy">,
  code: AgentFaultCode,
  said = "",
): Fault {
  const detail = maskKeys(Bun.stripANSI(said).slice(0, 4000))
    .replace(/\s+/g, " ")
    .slice(0, 300)
    .replace(/[.\s]+$/, "")
    .trim()
    .toWellFormed();
  return {
    code,
    cause: AGENT_FAULTS[code],
    changedTask: code === "lostMcp" || code === "lostSearchMcp",
    agent: driver.name,
    loginRemedy: driver.loginRemedy,
    detail,
  };
}

/** What the last line of the agent's last message says of its work. */
export function claimIn(message: string): AgentRun["claim"] {
  const lines = message.slice(-4000).replace(DECORATION, "").split("\n");
  const last = lines.findLast((line) => /[\p{L}\d]/u.test(line)) ?? "";
  const word = CLAIM.exec(last)?.[1]?.toLowerCase();
  return word === "done" || word === "failed" ? word : null;
}
