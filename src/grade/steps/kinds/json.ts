import {
  asArray,
  asObject,
  dotted,
  isObject,
  isTooDeep,
  type KeyPath,
  parseJsonKeepingIds,
} from "../../../system/json.ts";
import { count } from "../../../system/text/plural.ts";
import { excerpt } from "../../excerpt.ts";
import { failUnseen, pass, undetermined } from "../../verdict.ts";
import { WAS_CUT, withExcerpt } from "../output.ts";
import type { StepKind } from "../step-kind.ts";

const ANY_VALUE = "*";
const ANY_ITEMS = "...";

/** The output must be JSON that holds what the step gives. An object may have more keys than those. */
export const json: StepKind<"json"> = {
  keys: { json: { isEvidence: true } },
  validate(step, { hasOutput, mistake }) {
    if (step.json !== undefined && !hasOutput)
      throw mistake(["json"], "has no output to read", "Put run, request or file beside it.");
  },
  async judge({ step, written, output }) {
    if (step.json === undefined || !output) return undefined;
    const seen = parseJsonKeepingIds(output.text);
    if (seen === undefined)
      return output.isCut ? undetermined(WAS_CUT) : failUnseen(withExcerpt("It gave no JSON.", output));
    const difference = differenceOf({ wanted: step.json, written: written.json }, seen, []);
    return difference ? failUnseen(difference()) : pass("Its JSON held what it must.");
  },
};

export interface Pattern {
  wanted: unknown;
  /** The same, before variables were put into it. */
  written: unknown;
}

/** It is worded only when asked for, as most of those in a long list are passed over. */
type Difference = () => string;

/** The first way in which a value departs from a pattern. */
export function differenceOf(pattern: Pattern, seen: unknown, at: KeyPath): Difference | undefined {
  const { wanted, written } = pattern;
  if (written === ANY_VALUE) return undefined;
  if (Array.isArray(wanted) && Array.isArray(seen)) {
    const items = wanted.map((item, index) => ({ wanted: item, written: asArray(written)[index] }));
    return listDifference(items, seen, at);
  }
  if (isObject(wanted) && isObject(seen)) {
    for (const [key, inner] of Object.entries(wanted)) {
      if (!Object.hasOwn(seen, key))
        return () => `${nameOf(at)} has no key "${key}". Its keys are ${shown(Object.keys(seen))}.`;
      const found = differenceOf({ wanted: inner, written: asObject(written)[key] }, seen[key], [...at, key]);
      if (found) return found;
    }
    return undefined;
  }
  // A variable is always text, and may stand for a number.
  const isVariable = typeof wanted === "string" && wanted !== written && typeof seen !== "object";
  if (wanted === (isVariable ? String(seen) : seen)) return undefined;
  return () => `${nameOf(at)} is ${shown(seen)}, and not ${shown(wanted)}.`;
}

/** The stretches between the gaps are found from left to right, the first and the last at the list's two ends. */
function listDifference(items: Pattern[], seen: unknown[], at: KeyPath): Difference | undefined {
  const stretches: Pattern[][] = [[]];
  for (const item of items) {
    if (item.written === ANY_ITEMS) stretches.push([]);
    else stretches.at(-1)?.push(item);
  }
  const [first = [], ...middle] = stretches;
  const last = middle.pop();
  const least = stretches.flat().length;
  if (last ? seen.length < least : seen.length !== least)
    return () =>
      `${nameOf(at)} has ${count(seen.length, "item")}, and not ${least}${last ? " or more" : ""}: ${shown(seen)}.`;

  const differenceAt = (stretch: Pattern[], from: number): Difference | undefined =>
    stretch.reduce<Difference | undefined>(
      (found, item, index) => found ?? differenceOf(item, seen[from + index], [...at, from + index]),
      undefined,
    );
  const end = seen.length - (last?.length ?? 0);
  const atEnds = differenceAt(first, 0) ?? differenceAt(last ?? [], end);
  if (atEnds) return atEnds;
  let from = first.length;
  for (const stretch of middle) {
    const place = from > 0 ? ` after its item ${from}` : "";
    while (from + stretch.length <= end && differenceAt(stretch, from)) from++;
    from += stretch.length;
    if (from > end)
      return () =>
        `${nameOf(at)} lacks ${stretch.map(({ wanted }) => shown(wanted)).join(", ")}${place}: ${shown(seen)}.`;
  }
  return undefined;
}

function nameOf(at: KeyPath): string {
  if (at.length === 0) return "Its JSON";
  return `In its JSON, ${dotted(at)}`;
}

function shown(value: unknown): string {
  return isTooDeep(value) ? "a deeply nested value" : excerpt(JSON.stringify(value));
}
