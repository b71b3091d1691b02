import type { AgentFaultCode } from "../../record/formats/fault.ts";
import { kindOfStatusIn, mayBeProvoked } from "../../record/transcripts/model-error.ts";
import type { Progress } from "./progress.ts";

/** A request that fails just as time runs out did not end the run. A stall this long, or this stubborn, may have. */
const STALL_SHARE = 0.1;
export const STALL_RETRIES = 3;

const LONGEST_STALL_MS = 5 * 60_000;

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

type Found = { kind: AgentFaultCode; text?: string };

/** The fault that ended a run, if one did. Whatever went wrong earlier and was got over does not count. */
export function endingFault(ending: Ending): Found | undefined {
  const { progress, timedOut, lastLines } = ending;
  const { result, retrying, modelSpoke, mcpFailure, isOpaque } = progress;
  if (mcpFailure) return mcpFailure;
  if (result && !result.error) return undefined;
  const trouble = result?.error ?? retrying;
  if (!trouble) {
    if (modelSpoke) return undefined;
    if (!timedOut) return { kind: "start", text: lastLines.join(" ") };
    return { kind: isOpaque ? "mute" : "silent" };
  }

  const { text, kind: told = kindOfStatusIn(text) ?? "unexplained" } = trouble;
  if (!modelSpoke) return { kind: told === "own" || told === "unexplained" ? "refused" : told, text };
  if (told === "own") return undefined;
  const kind = mayBeProvoked(text) ? "unexplained" : told;
  if (result || !retrying || !timedOut) return { kind, text };
  // The agent had the rest of its time, so only a stall that took most of it is sure to be what ended the run.
  const share = (ending.endedAt - retrying.since) / ending.timeoutMs;
  if (share > 0.5) return { kind, text };
  return share >= STALL_SHARE || retrying.count >= STALL_RETRIES ? { kind: "stalled", text } : undefined;
}
