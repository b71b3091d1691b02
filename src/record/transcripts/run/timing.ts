import type { Transcript } from "../../formats/transcript.ts";
import type { Reading } from "../reading.ts";

type Timing = Pick<Transcript<unknown>, "startedAt" | "endedAt" | "durationMs" | "waitingMs" | "prompts">;

export function timing(readings: readonly Reading[]): Timing {
  const times = ascending(readings.flatMap(({ startedAt, endedAt }) => [startedAt, endedAt]));
  const [startedAt = null, endedAt = null] = [times[0], times.at(-1)];
  const main = readings.filter(({ isSubagent }) => !isSubagent);
  // Reversed, so that a prompt keeps the time of the first file that shows it.
  const asked = new Map(main.toReversed().flatMap(({ prompts }) => [...(prompts ?? [])]));
  const known = { startedAt, endedAt, prompts: asked.size > 0 ? asked.size : null };

  if (main.length > 0 && main.every(({ durations }) => durations.size > 0)) {
    const stated = new Map(main.flatMap(({ durations }) => [...durations]));
    return { ...known, durationMs: stated.values().reduce((all, each) => all + each, 0), waitingMs: 0 };
  }
  if (startedAt === null || endedAt === null || startedAt === endedAt)
    return { ...known, durationMs: null, waitingMs: 0 };
  const work = ascending(readings.flatMap(({ activity }) => activity));
  return {
    ...known,
    durationMs: endedAt - startedAt,
    waitingMs: waiting(ascending([...asked.values()]), work, startedAt),
  };
}

/** For each prompt, the time since the agent was last seen at work. */
function waiting(prompts: readonly number[], work: readonly number[], startedAt: number): number {
  let [total, idleSince, next] = [0, startedAt, 0];
  for (const prompt of prompts) {
    for (; (work[next] ?? Infinity) < prompt; next++) idleSince = Math.max(idleSince, work[next] ?? 0);
    total += prompt - idleSince;
    idleSince = prompt;
  }
  return total;
}

function ascending(times: readonly (number | null)[]): number[] {
  return times.filter((time) => time !== null).sort((a, b) => a - b);
}
