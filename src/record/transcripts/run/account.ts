import type { Entry } from "../call-book.ts";
import { type Gap, lowerBoundWarning, type Reading } from "../reading.ts";
import { type Tally, tally } from "./tally.ts";

/** One conversation as the files of one ledger tell it. */
export interface Account<Kept> extends Tally {
  readings: Reading<Kept>[];
  calls: Entry<Kept>[];
  gaps: Gap[];
}

/** `held` names every subagent whose usage some file of the run has. */
export function account<Kept>(readings: Reading<Kept>[], held: ReadonlySet<string>): Account<Kept> {
  const calls = new Map<string, Entry<Kept>>();
  for (const entry of readings.flatMap((reading) => [...reading.calls.entries.values()])) {
    const known = calls.get(entry.key);
    if (!known || (entry.answered && !known.answered)) calls.set(entry.key, entry);
  }

  const gaps = readings.filter((reading) => !isOutdone(reading, readings)).flatMap((reading) => reading.gaps);
  const unanswered = calls.values().find(({ answered }) => !answered);
  if (unanswered)
    gaps.push({ warning: lowerBoundWarning(unanswered.place, "this call has no result"), cutOff: true });
  const missing = readings.flatMap(({ spawned }) => [...spawned]).find(([agent]) => !held.has(agent));
  if (missing) {
    gaps.push({
      warning: lowerBoundWarning(missing[1], "no file has the usage of this subagent", "tokens"),
      cutOff: false,
    });
  }
  return { ...tally(readings), readings, calls: [...calls.values()], gaps };
}

/** A copy taken midway says nothing of how the run ended, when a whole one is there too. */
function isOutdone(part: Reading, readings: readonly Reading[]): boolean {
  if (part.gaps.length === 0) return false;
  return readings.some(
    (whole) =>
      whole.gaps.length === 0 &&
      whole.session === part.session &&
      whole.isSubagent === part.isSubagent &&
      part.turns.size + part.calls.entries.size > 0 &&
      part.turns.keys().every((key) => whole.turns.has(key)) &&
      part.calls.entries.keys().every((key) => whole.calls.entries.has(key)),
  );
}
