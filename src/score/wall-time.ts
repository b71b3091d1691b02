import type { WallTime } from "../record/formats/score.ts";
import type { Evidence } from "./evidence.ts";

/** The transcript's first moment, or else the agent's first request. The server may have waited long for either. */
export function startOf({ transcript, history }: Pick<Evidence, "transcript" | "history">): number | null {
  const firstRequest = history?.find(({ at }) => at !== null)?.at ?? null;
  return transcript && !isFromAnotherTime({ transcript, history })
    ? (transcript.startedAt ?? firstRequest)
    : firstRequest;
}

export function wallTimeOf(evidence: Evidence): WallTime | null {
  const { transcript, review } = evidence;
  const [start, stop] = [startOf(evidence), review?.clockStoppedAt ?? null];
  const confirmedMs = start !== null && stop !== null && stop >= start ? stop - start : null;
  const agentMs = transcript?.durationMs ?? null;
  if (agentMs === null && confirmedMs === null) return null;
  return {
    agentMs,
    confirmedMs,
    waitingMs: transcript?.waitingMs ?? 0,
    lowerBound: transcript?.cutOff ?? false,
  };
}

/** Whether both have times, and no request in the log falls within the transcript. */
export function isFromAnotherTime({
  transcript,
  history,
}: Pick<Evidence, "transcript" | "history">): boolean {
  const { startedAt = null, endedAt = null } = transcript ?? {};
  const times = history?.flatMap(({ at }) => at ?? []) ?? [];
  return (
    startedAt !== null &&
    endedAt !== null &&
    times.length > 0 &&
    !times.some((at) => at >= startedAt && at <= endedAt)
  );
}
