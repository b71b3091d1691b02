import { usageError } from "../system/error.ts";
import { grouped } from "../system/text/plural.ts";

/** Memory grows with the number of different paths and with nothing else, so that number is bounded. */
const MOST_KEYS = 200_000;

export type Counter = Map<string, { count: number }>;

export function increment(counter: Counter, key: string): void {
  const entry = counter.get(key);
  if (entry) entry.count++;
  else if (counter.size < MOST_KEYS) counter.set(key, { count: 1 });
  else {
    const problem = `A log holds more than ${grouped(MOST_KEYS)} different paths.`;
    throw usageError("too_many_paths", problem, "Cut it down to the time in which the agent ran.");
  }
}

/** Most first. Ties go by key, so the order of events never shows in a result. */
export function ranked(counter: Counter): [string, number][] {
  const entries = Array.from(counter, ([key, { count }]): [string, number] => [key, count]);
  return entries.sort(([keyA, a], [keyB, b]) => b - a || (keyA < keyB ? -1 : 1));
}

export function total(counter: Counter): number {
  return counter.values().reduce((sum, { count }) => sum + count, 0);
}
