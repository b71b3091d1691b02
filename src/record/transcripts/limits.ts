import { type PdeskError, usageError } from "../../system/error.ts";
import { isTooDeep } from "../../system/json.ts";
import { grouped } from "../../system/text/plural.ts";

const LIMITS = {
  "characters in one record": 128_000_000,
  "levels of nesting": 500,
  "tool calls": 200_000,
  "model turns": 500_000,
  "stated totals": 10_000,
  files: 10_000,
} as const;

type Limit = keyof typeof LIMITS;

export function overLimit(what: Limit, where: string): PdeskError {
  const problem = `${where} is over the limit of ${grouped(LIMITS[what])} ${what}.`;
  return usageError(
    "transcript_too_large",
    problem,
    "Give the transcript of one run, as the agent wrote it.",
  );
}

export function checkLimit(what: Limit, amount: number, where: string): void {
  if (amount > LIMITS[what]) throw overLimit(what, where);
}

/** Left to overflow the stack, `JSON.stringify` would take seconds to do so. */
export function jsonOf(value: unknown): string {
  if (isTooDeep(value, LIMITS["levels of nesting"])) throw new RangeError("Too deep for the call stack");
  return JSON.stringify(value);
}
