import { holdsKnown, maskKnown, remember } from "../../system/secrets/known.ts";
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
