import type { Tokens } from "../formats/transcript.ts";
import { asNumber } from "./values.ts";

const PARTS = ["input", "cacheWrite", "cacheRead", "output"] as const;

type Part = (typeof PARTS)[number];
type Reported = Partial<Record<Part, unknown>>;

export interface Counts extends Pick<Tokens, Part> {
  /** The record lacks its input or its output, or has more cached than in all. */
  faulty?: boolean;
}

export const NO_COUNTS: Counts = { input: 0, cacheWrite: 0, cacheRead: 0, output: 0 };

export function amount(value: unknown): number {
  const figure = asNumber(value) ?? 0;
  return Number.isSafeInteger(figure) && figure > 0 ? figure : 0;
}

function byPart(figure: (part: Part) => number): Counts {
  return {
    input: figure("input"),
    cacheWrite: figure("cacheWrite"),
    cacheRead: figure("cacheRead"),
    output: figure("output"),
  };
}

/** From a record whose input leaves the cache out. */
export function counts(reported: Reported): Counts {
  const faulty = asNumber(reported.input) === null || asNumber(reported.output) === null;
  return { ...byPart((part) => amount(reported[part])), faulty };
}

/** From a record whose input includes the cache. */
export function countsWithCacheInInput(reported: Reported): Counts {
  const all = counts(reported);
  const input = all.input - all.cacheRead - all.cacheWrite;
  return { ...all, input: Math.max(0, input), faulty: all.faulty || input < 0 };
}

export function totalOf({ input, cacheWrite, cacheRead, output }: Counts): number {
  return input + cacheWrite + cacheRead + output;
}

export function sum(all: readonly Counts[]): Counts {
  return byPart((part) => all.reduce((soFar, each) => soFar + each[part], 0));
}

export function minus(whole: Counts, share: Counts): Counts {
  return byPart((part) => whole[part] - share[part]);
}

export function contains(whole: Counts, share: Counts): boolean {
  return PARTS.every((part) => whole[part] >= share[part]);
}

export function larger(first: Counts, second: Counts): Counts {
  return totalOf(second) > totalOf(first) ? second : first;
}

export function signature(of: Counts): string {
  return PARTS.map((part) => of[part]).join("/");
}
