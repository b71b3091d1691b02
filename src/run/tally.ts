import type { Attempt } from "../record/formats/attempt.ts";
import type { Slot } from "./plan.ts";

/** What the runner keeps of the attempts so far: counts, and which slots are filled. */
export interface Tally {
  filled: Set<string>;
  /** Of every attempt that says, voids included. */
  tokens: number;
  /** Of the scored attempts that gave tokens. */
  metered: { attempts: number; tokens: number };
  timed: { attempts: number; ms: number };
}

export function emptyTally(): Tally {
  return { filled: new Set(), tokens: 0, metered: { attempts: 0, tokens: 0 }, timed: { attempts: 0, ms: 0 } };
}

export function keyOf({ task, arm, attempt }: Slot | Attempt): string {
  return JSON.stringify([task, typeof arm === "object" ? arm.name : arm, attempt]);
}

/** A budget and a projection are about what is spent, so they count the debrief that an attempt's own figures leave out. */
export function addAttempt(tally: Tally, attempt: Attempt, debriefTokens = 0): void {
  const { status, tokens, elapsedMs } = attempt;
  tally.tokens += (tokens ?? 0) + debriefTokens;
  if (status === "void") return;
  tally.filled.add(keyOf(attempt));
  if (typeof tokens === "number")
    tally.metered = {
      attempts: tally.metered.attempts + 1,
      tokens: tally.metered.tokens + tokens + debriefTokens,
    };
  if (typeof elapsedMs === "number")
    tally.timed = { attempts: tally.timed.attempts + 1, ms: tally.timed.ms + elapsedMs };
}

/** What more attempts will cost, going by those so far. Null until one has shown it. */
export function projection(
  { metered, timed }: Tally,
  attempts: number,
  jobs: number,
): { ms: number | null; tokens: number | null } {
  return {
    ms: timed.attempts > 0 ? (Math.ceil(attempts / jobs) * timed.ms) / timed.attempts : null,
    tokens: metered.attempts > 0 ? Math.round((attempts * metered.tokens) / metered.attempts) : null,
  };
}
