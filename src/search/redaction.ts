import { MASK } from "../secrets/mask.ts";
import type { LeakKind, Redaction } from "./provider.ts";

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

export function redactionFor(key: string, baseUrl: URL): Redaction {
  // A stand-in may also serve pages from its own address, and a link to one of those is no endpoint.
  const base = RegExp.escape(baseUrl.host + baseUrl.pathname.replace(/\/$/, ""));
  const endpoint = new RegExp(
    String.raw`(?<![\w.-])(?:https?://)?(?:(?:[\w-]{1,63}\.){0,4}${RegExp.escape(PROVIDER_DOMAIN)}(?![\w-])|${base}(?=/v1|/?(?![\w/-])))(?:/[\w/-]*)?`,
    "gi",
  );
  const spellings = [key, encodeURIComponent(key), Buffer.from(key).toString("base64").replace(/=+$/, "")];
  const anySpelling = spellings.map(RegExp.escape).join("|");
  // A stand-in's key may be a short word, which other words contain.
  const secret = new RegExp(
    key.length < 12 ? String.raw`(?<![\w.-])(?:${anySpelling})(?![\w-])` : anySpelling,
    "g",
  );
  const hidden: [LeakKind, RegExp, string][] = [
    ["key", secret, MASK],
    ["provider endpoint", endpoint, "[provider]"],
    ["provider name", NAME, "[provider]"],
  ];
  return {
    leaksIn: (text) =>
      [...hidden, ["raw payload", RAW_PAYLOAD] as const].flatMap(([kind, pattern]) =>
        text.search(pattern) === -1 ? [] : kind,
      ),
    redact: (text) => hidden.reduce((rest, [, pattern, mark]) => rest.replace(pattern, mark), text),
  };
}
