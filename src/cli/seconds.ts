import { usageError } from "../system/error.ts";

const UNITS: Record<string, number> = { "": 1, s: 1, m: 60, h: 3600 };

/** A time limit as typed: seconds, or a number with s, m or h. */
export function parseSeconds(text: string): number {
  const [, amount, unit = ""] = /^([\d.]+) ?([smh]?)$/.exec(text.trim().toLowerCase()) ?? [];
  const seconds = Number(amount) * (UNITS[unit] ?? 1);
  if (seconds > 0 && seconds <= 86_400) return seconds;
  throw usageError(
    "usage",
    `"${text}" is not a time limit.`,
    "Give --timeout a number of seconds, up to 86400, or one such as 30m.",
  );
}

export function parseMilliseconds(text: string): number {
  return Math.round(1000 * parseSeconds(text));
}
