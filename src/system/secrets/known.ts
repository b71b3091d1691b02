import type { Secret } from "./find.ts";
import { type Found, maskerFor, maskText } from "./masker.ts";

/**
 * Every secret whose value this process has met. Whoever meets one remembers it here, and the few places that
 * print or store mask by it, so nothing in between needs to know.
 */
export const KNOWN = maskerFor([]);

/** Records are joined and counted by these, which a password that happens to be an arm's name must not change. */
const OWN_WORDS = new Set([
  "id",
  "evt",
  "format",
  "status",
  "kind",
  "scenario",
  "task",
  "arm",
  "mode",
  "trial",
  "log",
]);

export function remember(secrets: readonly Secret[]): void {
  KNOWN.add(secrets);
}

/** An app gets an account's values back by name, so their names win over any other that the same values have. */
export function rememberAccount(secrets: readonly Secret[]): void {
  KNOWN.add(secrets, true);
}

/** In pdesk's own text, where a plain word is left alone. */
export function findKnown(bytes: Buffer): Found[] {
  return KNOWN.find(bytes, ({ isPlain }) => !isPlain);
}

export function maskKnown(text: string): string {
  return maskText(findKnown, text);
}

/** JSON data with the known secrets masked in its texts. */
export function maskKnownIn<Data>(data: Data): Data {
  const json = JSON.stringify(data) ?? "";
  return holdsKnown(json) ? JSON.parse(json, maskField) : data;
}

/** The same as one line of JSON. */
export function maskedJson(data: object): string {
  const json = JSON.stringify(data);
  return holdsKnown(json) ? JSON.stringify(data, maskField) : json;
}

/** The same for lines that are JSON already. One search of them all costs far less than a search of each. */
export function maskJsonLines(lines: string): string {
  return holdsKnown(lines) ? lines.replace(/[^\n]+/g, (line) => maskedJson(JSON.parse(line))) : lines;
}

export function holdsKnown(text: string): boolean {
  return findKnown(Buffer.from(text)).length > 0;
}

function maskField(key: string, value: unknown): unknown {
  return typeof value === "string" && !OWN_WORDS.has(key) ? maskKnown(value) : value;
}
