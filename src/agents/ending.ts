import { type FaultKind, kindOf } from "./faults.ts";
import type { Progress } from "./progress.ts";

/** A request that fails just as time runs out did not end the run. A stall this long, or this stubborn, did. */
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

/** The fault that ended a run, if one did. Whatever went wrong earlier and was got over does not count. */
export function endingFault(ending: Ending): { kind: FaultKind; text?: string } | undefined {
  const { progress, timedOut, lastLines } = ending;
  const { result, modelSpoke, mcpFailure } = progress;
  if (mcpFailure) return mcpFailure;
  if (result && !result.error) return undefined;
  const trouble = result?.error ?? stall(ending);
  const kind = trouble && kindOf(trouble.text, trouble.kind);
  if (kind) return { kind, text: trouble.text };
  if (modelSpoke) return undefined;
  if (trouble) return { kind: "refused", text: trouble.text };
  return timedOut ? { kind: "silent" } : { kind: "start", text: lastLines.join(" ") };
}

function stall({ progress, timedOut, timeoutMs, endedAt }: Ending): Progress["retrying"] {
  const { retrying, modelSpoke } = progress;
  if (!retrying || !timedOut || !modelSpoke) return retrying;
  const isLong = endedAt - retrying.since >= timeoutMs * STALL_SHARE;
  return isLong || retrying.count >= STALL_RETRIES ? retrying : undefined;
}
