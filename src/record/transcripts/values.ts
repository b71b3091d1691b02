import { asArray, asObject, asText, isObject, type JsonObject } from "../../system/json.ts";
import { jsonOf } from "./limits.ts";

/** Some exporters write numbers as text. */
export function asNumber(value: unknown): number | null {
  if (typeof value === "string" && /^-?\d+(?:\.\d+)?$/.test(value)) return Number(value);
  return typeof value === "number" && Number.isFinite(value) ? value : null;
}

export function objectsIn(value: unknown): JsonObject[] {
  return asArray(value).filter(isObject);
}

/** Milliseconds from ISO 8601, or from seconds or milliseconds since the epoch. A time with no zone is UTC. */
export function asTime(value: unknown): number | null {
  if (typeof value === "number") return value > 0 ? Math.round(value < 1e11 ? value * 1000 : value) : null;
  if (typeof value !== "string" || !/^\d{4}-\d\d-\d\d[T ]\d/.test(value)) return null;
  return asNumber(Date.parse(/(?:Z|[+-]\d\d(?::?\d\d)?)$/i.test(value) ? value : `${value}Z`));
}

/** The words of a message or a result, whether it is a string or a list of parts. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  const parts = Array.isArray(content) ? content : [content];
  return parts.flatMap((part) => asText(part) ?? asText(asObject(part).text) ?? []).join("\n");
}

/** A short key for values that have no id, so that they need not be held. */
export function digest(...values: unknown[]): string {
  return Bun.hash(jsonOf(values)).toString(36);
}
