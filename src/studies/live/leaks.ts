import { isObject } from "../../system/json.ts";
import type { Redaction } from "../search/provider.ts";
import type { Leak } from "./format.ts";

const RAW = "[raw payload]";

export function combined(redactions: readonly Redaction[]): Redaction {
  return {
    leaksIn: (text) => [...new Set(redactions.flatMap((each) => each.leaksIn(text)))],
    redact: (text) => redactions.reduce((rest, each) => each.redact(rest), text),
  };
}

/** What a JSON value gives away, and where. */
export function leaksOf(value: unknown, place: string, redaction: Redaction): Leak[] {
  const kinds = new Set<string>();
  JSON.stringify(value, (key, each: unknown) => {
    const texts = [entry(key, each), typeof each === "string" ? each : ""];
    for (const kind of texts.flatMap(redaction.leaksIn)) kinds.add(kind);
    return each;
  });
  return [...kinds].map((kind) => ({ kind, place }));
}

/** A copy that gives nothing away. A text that quotes a raw payload is replaced whole. */
export function scrubbed<Value>(value: Value, { leaksIn, redact }: Redaction): Value {
  return JSON.parse(JSON.stringify(value), (_key, each: unknown) => {
    if (typeof each === "string") return leaksIn(each).includes("raw payload") ? RAW : redact(each);
    if (!isObject(each)) return each;
    return Object.fromEntries(
      Object.entries(each).filter(([key, part]) => leaksIn(entry(key, part)).length === 0),
    );
  });
}

/** A payload is known by its keys, and a provider's plain name by the key before it. */
function entry(key: string, value: unknown): string {
  return `"${key}":${/provider$/i.test(key) && typeof value === "string" ? `"${value}"` : ""}`;
}
