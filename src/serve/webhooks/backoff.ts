/** Attempts, not age, end the retries, so a trial that is resumed next week still has its events. */
export const MOST_ATTEMPTS = 300;

/** 1, 2, 4, 8 and 16 seconds, then 30 while someone may be waiting, then five minutes: about a day in all. */
export function retryDelayMs(attempts: number): number {
  return attempts > 20 ? 300_000 : Math.min(1000 * 2 ** (attempts - 1), 30_000);
}
