// Keeps the search provider's key, address, name and raw payloads out of stored files.

import { isObject } from "../../system/json.ts";
import { holdsKnown, maskKnown, remember } from "../../system/secrets/known.ts";

export type LeakKind = "key" | "raw payload" | "provider endpoint" | "provider name";

export interface Redaction {
  /** What a text gives away. It never says the value. */
  leaksIn(text: string): LeakKind[];
  /** The text without the key, the endpoint and the provider's name. */
  redact(text: string): string;
}

/** Something that a stored file must not hold, and where it was seen. */
export interface Leak {
  kind: LeakKind;
  place: string;
}

export const PROVIDER_DOMAIN = "parallel.ai";

/**
 * "Parallel" is also a word, and part of other companies' names. Alone, it counts only with a capital, inside a
 * sentence, and with no other capitalised word beside it.
 */
const NAME =
  /\bParallel(?: (?:Search|Extract|Web Systems|AI|API|SDK)\b|'s\b)|(?<=(?<![\w-])[a-z]+,? |\(|: "?)Parallel\b(?![ -][A-Z]|-)|\bparallel[-_](?:web|ai|search|api)\b|\bPARALLEL_[A-Z_]+|(?<=\b[Pp]rovider\\?"?\s?[:=]\s?\\?"?)parallel\b/g;

/** Keys and ids that only the provider's own requests and answers have. */
const RAW_PAYLOAD =
  /["'](?:search_id|extract_id|search_queries|publish_date|ref_id|advanced_settings)\\*["']\s*:|\b(?:search|extract)_[\da-f]{32}\b|\bx-api-key\b/g;

/** Hides who the provider is, and every known secret, of which `key` becomes one. */
export function redactionFor(key: string | undefined, baseUrl: URL): Redaction {
  // A stand-in may also serve pages from its own address, and a link to one of those is no endpoint.
  const base = RegExp.escape(baseUrl.host + baseUrl.pathname.replace(/\/$/, ""));
  const endpoint = new RegExp(
    String.raw`(?<![\w.-])(?:https?://)?(?:(?:[\w-]{1,63}\.){0,4}${RegExp.escape(PROVIDER_DOMAIN)}(?![\w-])|${base}(?=/v1|/?(?![\w/-])))(?:/[\w/-]*)?`,
    "gi",
  );
  remember(key === undefined ? [] : [{ name: "search_key", value: key }]);
  const hidden: [LeakKind, RegExp, string][] = [
    ["provider endpoint", endpoint, "[provider]"],
    ["provider name", NAME, "[provider]"],
  ];
  return {
    leaksIn: (text) => [
      ...(holdsKnown(text) ? ["key" as const] : []),
      ...[...hidden, ["raw payload", RAW_PAYLOAD] as const].flatMap(([kind, pattern]) =>
        text.search(pattern) === -1 ? [] : kind,
      ),
    ],
    redact: (text) =>
      hidden.reduce((rest, [, pattern, mark]) => rest.replace(pattern, mark), maskKnown(text)),
  };
}

const RAW = "[raw payload]";

export function combineRedactions(redactions: readonly Redaction[]): Redaction {
  return {
    leaksIn: (text) => [...new Set(redactions.flatMap((each) => each.leaksIn(text)))],
    redact: (text) => redactions.reduce((rest, each) => each.redact(rest), text),
  };
}

/** What a JSON value gives away, and where. */
export function leaksOf(value: unknown, place: string, redaction: Redaction): Leak[] {
  const kinds = new Set<LeakKind>();
  JSON.stringify(value, (key, each: unknown) => {
    const texts = [entry(key, each), typeof each === "string" ? each : ""];
    for (const kind of texts.flatMap(redaction.leaksIn)) kinds.add(kind);
    return each;
  });
  return [...kinds].map((kind) => ({ kind, place }));
}

/** A copy that gives nothing away. A text that quotes a raw payload is replaced whole. */
export function redacted<Value>(value: Value, { leaksIn, redact }: Redaction): Value {
  return JSON.parse(JSON.stringify(value), (_key, each: unknown) => {
    if (typeof each === "string") return leaksIn(each).includes("raw payload") ? RAW : redact(each);
    if (!isObject(each)) return each;
    return Object.fromEntries(
      Object.entries(each).filter(([key, part]) => leaksIn(entry(key, part)).length === 0),
    );
  });
}

/**
 * An object's key as JSON writes it, which is how a raw payload is recognised. A key that ends in "provider"
 * keeps its value.
 */
function entry(key: string, value: unknown): string {
  return `"${key}":${/provider$/i.test(key) && typeof value === "string" ? `"${value}"` : ""}`;
}
