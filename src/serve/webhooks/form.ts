import { isObject } from "../../system/json.ts";
import type { Payload } from "./schemes/scheme.ts";

export const FORM = "application/x-www-form-urlencoded";

export function isForm(headers: Headers): boolean {
  return headers.get("content-type")?.toLowerCase().startsWith(FORM) === true;
}

/** Whether a form can hold the event as it is. */
export function isFlat(event: Payload): boolean {
  return !Object.values(event).flat().some(isNested);
}

/** A list repeats its field, and an object goes in as JSON, as Slack's `payload` does. */
export function asForm(event: Payload): string {
  const fields = Object.entries(event).flatMap(([name, values]) =>
    [values]
      .flat()
      .map((value): [string, string] => [name, typeof value === "string" ? value : JSON.stringify(value)]),
  );
  return new URLSearchParams(fields).toString();
}

/** A long integer is held as raw JSON. */
function isNested(value: unknown): boolean {
  return isObject(value) && !("rawJSON" in value);
}
