import type { Tally } from "./tally.ts";

/**
 * C(passes, k) / C(scored, k): the chance that k of a task's attempts, drawn at random, all passed.
 * A running product, as the coefficients themselves overflow at about a thousand attempts.
 */
export function taskPassHatK({ passes, scored }: Tally, k: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < k && chance > 0; drawn++) chance *= (passes - drawn) / (scored - drawn);
  return chance;
}

/** pass^1, pass^2 and so on, each the mean over the tasks that have that many attempts. */
export function passHatKs(tasks: readonly Tally[]): number[] {
  const totals: { sum: number; tasks: number }[] = [];
  for (const { passes, scored } of tasks) {
    let chance = 1;
    for (let drawn = 0; drawn < scored; drawn++) {
      chance *= Math.max(0, passes - drawn) / (scored - drawn);
      const total = totals[drawn] ?? { sum: 0, tasks: 0 };
      total.sum += chance;
      total.tasks++;
      totals[drawn] = total;
    }
  }
  return totals.map((total) => total.sum / total.tasks);
}

/** The most attempts that at least half of the tasks have, so one short or long task does not set k. */
export function usualK(attempts: readonly number[]): number {
  return attempts.toSorted((a, b) => a - b)[Math.floor(attempts.length / 2)] ?? 0;
}
