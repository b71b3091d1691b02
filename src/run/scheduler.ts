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
  const voids = new Map<string, number>();
  const streaks = new Map<string | undefined, number>();
  const doubts = new Map<string | undefined, number>();
  let outage: PdeskError | undefined;
  let running = 0;
  let stop: Stop | undefined;
  let givenUp: PdeskError | undefined;
  let crashed = false;

  const overBudget = (): Stop | undefined => {
    if (budget === undefined) return undefined;
    if (tally.filled.size > 0 && tally.metered.attempts === 0)
      return usageError(
        "no_tokens",
        "The agent reports no tokens, so --budget cannot be kept.",
        "Leave it out to go on.",
      );
    return tally.tokens >= budget || tally.tokens + (projection(tally, running + 1, 1).tokens ?? 0) > budget
      ? "budget"
      : undefined;
  };

  const note = (slot: Slot, { status, reason, fault }: Recorded): void => {
    // A fault may be one arm's alone, and the other arm's attempts between would hide its streak.
    for (const arm of [undefined, slot.arm.name])
      streaks.set(arm, status === "void" ? (streaks.get(arm) ?? 0) + 1 : 0);
    const stopped = (what: string): PdeskError =>
      environmentError(
        "voids",
        `${what} ${reason}`,
        `${fault ? faultRemedy(fault) : ""} The same command then resumes the run.`.trim(),
      );
    // The next attempt's work would be lost too.
    if (fault && isUnwritable(fault)) stop ??= stopped("An attempt could not be stored.");
    if (status !== "void") {
      // An outage that pdesk cannot confirm would otherwise use up every attempt. It may touch one task alone.
      for (const task of [undefined, slot.task]) {
        const inARow = fault === undefined ? 0 : (doubts.get(task) ?? 0) + 1;
        doubts.set(task, inARow);
        if (inARow >= MOST_VOIDS)
          outage ??= stopped(
            `A fault left ${MOST_VOIDS} attempts in a row${task === undefined ? "" : ` at ${task}`} undetermined. The last:`,
          );
      }
      return;
    }
    const tries = (voids.get(keyOf(slot)) ?? 0) + 1;
    voids.set(keyOf(slot), tries);
    if (tries < MOST_VOIDS) again.push(slot);
    else
      givenUp = stopped(
        `Attempt ${slot.attempt} of ${slot.task} in ${slot.arm.name} was void ${count(tries, "time")}. The last:`,
      );
    if ((streaks.get(undefined) ?? 0) >= MOST_VOIDS)
      stop ??= stopped(`${MOST_VOIDS} attempts in a row were void. The last:`);
    if ((streaks.get(slot.arm.name) ?? 0) >= MOST_VOIDS)
      stop ??= stopped(`${MOST_VOIDS} attempts in a row were void in ${slot.arm.name}. The last:`);
  };

  async function worker(firstOnly: boolean): Promise<void> {
    while (!stop && !crashed && !signal.aborted && !(firstOnly && tally.filled.size > 0)) {
      const slot: Slot | undefined = slots.next().value ?? again.shift();
      if (!slot) return;
      stop = outage ?? overBudget();
      if (stop) return;
      running++;
      try {
        note(slot, await attempt(slot));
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
  return stop ?? givenUp;
}
