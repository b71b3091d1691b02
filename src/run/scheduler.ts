import { isUnwritable } from "../record/formats/fault.ts";
import { faultRemedy } from "../show/fault.ts";
import { environmentError, type PdeskError, usageError } from "../system/error.ts";
import { count } from "../system/text/plural.ts";
import type { Slot } from "./plan.ts";
import { keyOf, projection, type Tally } from "./tally.ts";
import type { Recorded } from "./trial.ts";

/** Both the faults in a row that stop a run, and the tries that one attempt gets before the run is started again. */
const MOST_VOIDS = 3;

export interface Schedule {
  slots: Iterator<Slot>;
  tally: Tally;
  jobs: number;
  budget: number | undefined;
  signal: AbortSignal;
  /** Runs one attempt, records it and adds it to the tally. */
  attempt(slot: Slot): Promise<Recorded>;
}

/** Why a run ended before every attempt was made: its budget, or an error. */
export type Stop = "budget" | PdeskError;

/** Attempts that have begun are always let finish. A void is tried again after the others. */
export async function runSlots({
  slots,
  tally,
  jobs,
  budget,
  signal,
  attempt,
}: Schedule): Promise<Stop | undefined> {
  const again: Slot[] = [];
  const watch = watchFaults();
  let running = 0;
  let stop: Stop | undefined;
  let crashed = false;

  async function worker(firstOnly: boolean): Promise<void> {
    while (!stop && !crashed && !signal.aborted && !(firstOnly && tally.filled.size > 0)) {
      const slot: Slot | undefined = slots.next().value ?? again.shift();
      if (!slot) return;
      stop = watch.outage ?? overBudget(budget, tally, running);
      if (stop) return;
      running++;
      try {
        if (watch.note(slot, await attempt(slot))) again.push(slot);
        stop ??= watch.stop;
      } catch (error) {
        crashed = true;
        throw error;
      } finally {
        running--;
      }
    }
  }

  // Until one attempt has shown what an attempt costs, a budget cannot say how many fit at once.
  if (budget !== undefined) await worker(true);
  const ends = await Promise.allSettled(Array.from({ length: jobs }, () => worker(false)));
  signal.throwIfAborted();
  const crash = ends.find((end) => end.status === "rejected");
  if (crash) throw crash.reason;
  return stop ?? watch.givenUp;
}

/** Stops the run if one more attempt, beside those that are `running`, is likely to pass the budget. */
function overBudget(budget: number | undefined, tally: Tally, running: number): Stop | undefined {
  if (budget === undefined) return undefined;
  if (tally.filled.size > 0 && tally.metered.attempts === 0)
    return usageError(
      "no_tokens",
      "The agent reports no tokens, so --budget cannot be kept.",
      "Leave it out to go on.",
    );
  const likely = tally.tokens + (projection(tally, running + 1, 1).tokens ?? 0);
  return tally.tokens >= budget || likely > budget ? "budget" : undefined;
}

/** Counts the faults of finished attempts, to tell when going on would only waste more. */
interface FaultWatch {
  /** Says whether the slot is to be tried again. */
  note(slot: Slot, attempt: Recorded): boolean;
  /** Ends the run, even if no attempt is left. */
  stop?: PdeskError;
  /** Ends the run before the next attempt, if there is one. */
  outage?: PdeskError;
  /** One slot was void too often. The others are still filled. */
  givenUp?: PdeskError;
}

function watchFaults(): FaultWatch {
  const voidsOfSlot = new Map<string, number>();
  // Each streak is counted over all attempts, under undefined, and also for each arm or task, whose own the others would hide.
  const voidsInARow = new Map<string | undefined, number>();
  const doubtsInARow = new Map<string | undefined, number>();

  function noteDoubt(slot: Slot, attempt: Recorded): void {
    // An outage that pdesk cannot confirm would otherwise use up every attempt.
    for (const task of [undefined, slot.task]) {
      if (extendStreak(doubtsInARow, task, attempt.fault !== undefined) < MOST_VOIDS) continue;
      const where = task === undefined ? "" : ` at ${task}`;
      watch.outage ??= stopError(
        `A fault left ${MOST_VOIDS} attempts in a row${where} undetermined. The last:`,
        attempt,
      );
    }
  }

  function noteVoid(slot: Slot, attempt: Recorded): boolean {
    const tries = (voidsOfSlot.get(keyOf(slot)) ?? 0) + 1;
    voidsOfSlot.set(keyOf(slot), tries);
    if (tries < MOST_VOIDS) return true;
    const which = `Attempt ${slot.attempt} of ${slot.task} in ${slot.arm.name}`;
    watch.givenUp = stopError(`${which} was void ${count(tries, "time")}. The last:`, attempt);
    return false;
  }

  const watch: FaultWatch = {
    note(slot, attempt) {
      const isVoid = attempt.status === "void";
      // The next attempt's work would be lost too.
      if (attempt.fault && isUnwritable(attempt.fault))
        watch.stop ??= stopError("An attempt could not be stored.", attempt);
      for (const arm of [undefined, slot.arm.name]) {
        if (extendStreak(voidsInARow, arm, isVoid) < MOST_VOIDS) continue;
        const where = arm === undefined ? "" : ` in ${arm}`;
        watch.stop ??= stopError(`${MOST_VOIDS} attempts in a row were void${where}. The last:`, attempt);
      }
      if (isVoid) return noteVoid(slot, attempt);
      noteDoubt(slot, attempt);
      return false;
    },
  };
  return watch;
}

/** Adds one to a streak or ends it, and gives its length. */
function extendStreak<Key>(streaks: Map<Key, number>, key: Key, goesOn: boolean): number {
  const length = goesOn ? (streaks.get(key) ?? 0) + 1 : 0;
  streaks.set(key, length);
  return length;
}

function stopError(what: string, { reason, fault }: Recorded): PdeskError {
  const remedy = `${fault ? faultRemedy(fault) : ""} The same command then resumes the run.`;
  return environmentError("voids", `${what} ${reason}`, remedy.trim());
}
