import { isUnwritable } from "../record/formats/fault.ts";
import { roundedCost } from "../record/formats/money.ts";
import { faultRemedy } from "../show/fault.ts";
import { environmentError, type PdeskError, usageError } from "../system/error.ts";
import { count } from "../system/text/plural.ts";
import type { Budget, Slot } from "./plan.ts";
import { keyOf, labelIn, meanOf, scoredBy, spentOf, type Tally } from "./tally.ts";
import type { Recorded } from "./trial.ts";

/** Both the faults in a row that stop a run, and the tries that one attempt gets before the run is started again. */
const MOST_VOIDS = 3;

export interface Schedule {
  /** It is asked again whenever an attempt ends, so it may give undefined while it waits for a result. */
  slots: Iterator<Slot | undefined>;
  tally: Tally;
  jobs: number;
  budget: Budget | undefined;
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
  const running = new Map<Slot, Promise<unknown>>();
  let stop: Stop | undefined;
  let crash: { reason: unknown } | undefined;

  /** Until one attempt has shown what an agent's attempts cost, a budget cannot say how many fit beside it. */
  const mustWait = (slot: Slot): boolean =>
    budget !== undefined &&
    running.size > 0 &&
    [slot, ...running.keys()].some(({ arm }) => scoredBy(tally, labelIn(arm)) === 0);

  async function make(slot: Slot): Promise<void> {
    try {
      if (watch.note(slot, await attempt(slot))) again.push(slot);
      stop ??= watch.stop;
    } catch (reason) {
      crash ??= { reason };
    }
  }

  let next: Slot | undefined;
  while (!stop && !crash && !signal.aborted) {
    next ??= slots.next().value ?? again.shift();
    if (!next && running.size === 0) break;
    if (!next || running.size >= jobs || mustWait(next)) {
      await Promise.race(running.values());
      continue;
    }
    const slot = next;
    next = undefined;
    stop = watch.outage ?? (budget && overBudget(budget, tally, [slot, ...running.keys()]));
    if (!stop)
      running.set(
        slot,
        make(slot).finally(() => running.delete(slot)),
      );
  }
  await Promise.all(running.values());
  signal.throwIfAborted();
  if (crash) throw crash.reason;
  return stop ?? watch.givenUp;
}

/** Stops the run if these slots, the next and those that are running, are likely to pass the budget. */
function overBudget({ unit, amount }: Budget, tally: Tally, slots: readonly Slot[]): Stop | undefined {
  const silent = [...tally.meters.keys()].find(
    (label) => scoredBy(tally, label) > 0 && meanOf(tally, label, unit) === null,
  );
  if (silent !== undefined) {
    const agent = silent ? `The agent ${silent}` : "The agent";
    return unit === "costUsd" && meanOf(tally, silent, "tokens") !== null
      ? usageError(
          "no_price",
          `${agent} has reported no cost, so --budget cannot be kept.`,
          "Give its prices with --price, or a budget in tokens, to go on.",
        )
      : usageError(
          "no_tokens",
          `${agent} reports no tokens, so --budget cannot be kept.`,
          "Leave it out to go on.",
        );
  }
  const spent = spentOf(tally, unit);
  const more = Math.sumPrecise(slots.map(({ arm }) => meanOf(tally, labelIn(arm), unit) ?? 0));
  return spent >= amount || roundedCost(spent + more) > amount ? "budget" : undefined;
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
