export type JsonObject = Record<string, unknown>;

export type KeyPath = (string | number)[];

/** How far the values of a file that a person wrote may be nested. */
export const DEEPEST = 100;
export const TOO_DEEP = `it is nested too deeply, over the limit of ${DEEPEST} levels`;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value, or undefined where the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** As `parseJson`, but an integer that a double would round, such as a 64-bit id, is given as its digits. */
export function parseJsonKeepingIds(text: string): unknown {
  const value = parseJson(text);
  return value === undefined || isTooDeep(value) ? value : JSON.parse(text, keepingLongIntegers(String));
}

type Reviver = (key: string, value: unknown, context?: { source?: string }) => unknown;

/** An id that is rounded on its way through a double names another record. */
export function keepingLongIntegers(keep: (digits: string) => unknown): Reviver {
  return (_key, value, context) => {
    const rounded = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
    return rounded && context?.source ? keep(context.source) : value;
  };
}

export function isTooDeep(value: unknown, levels = DEEPEST): boolean {
  if (levels < 0) return true;
  if (typeof value !== "object" || value === null) return false;
  return Object.values(value).some((inner) => isTooDeep(inner, levels - 1));
}

/** For walking documents that others wrote, where any part may be missing or of another type. */
export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** A place in a document as its author would write it: `outcomes[0].pages`. */
export function dotted(key: readonly unknown[]): string {
  const steps = key.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`));
  return steps.join("").replace(/^\./, "");
}

export function asText(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** valibot's names for the types of a value, in the words of a document's author. */
export const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  boolean: "true or false",
  Array: "a list",
  Object: "a set of keys",
};
