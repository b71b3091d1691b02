import { inherited } from "../../acceptance/environment.ts";
import { isObject, parseJsonKeepingIds } from "../../formats/json.ts";
import { secretsInEnvironment } from "../../secrets/find.ts";
import { maskKeys } from "../../secrets/mask.ts";
import { maskerFor, maskText } from "../../secrets/masker.ts";

export type Variables = Record<string, string>;

/** Masking a shorter value would damage every text that happens to hold it. */
const SHORTEST_MASKED = 8;
/** A quoted value may run over several lines, as a private key does. */
const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*)=("[^"]*"[ \t]*$|'[^']*'[ \t]*$|.*)/gm;
export const PLACEHOLDER = /\$\{([A-Za-z_]\w*)\}/g;

/** A JSON object's plain values, or else each `NAME=VALUE` line. Other lines are a script's chatter. */
export function variablesIn(printed: string): Variables {
  const json = parseJsonKeepingIds(printed);
  const entries = isObject(json)
    ? Object.entries(json)
    : Array.from(
        printed.replaceAll("\r\n", "\n").matchAll(ASSIGNMENT),
        ([, name = "", value = ""]) => [name, value.trim().replace(/^(["'])(.*)\1$/s, "$2")] as const,
      );
  return Object.fromEntries(
    entries.flatMap(([name, value]) =>
      /^[A-Za-z_]\w*$/.test(name) && typeof value !== "object" && !String(value).includes("\0")
        ? [[name, String(value)]]
        : [],
    ),
  );
}

export function maskable(variables: Variables): string[] {
  return Object.values(variables).filter(({ length }) => length >= SHORTEST_MASKED);
}

/** Hides these values, the secrets of the environment that the user's commands run in, and whatever looks like a credential. */
export function concealing(variables: Variables, more: readonly string[] = []): (text: string) => string {
  const masker = maskerFor([...maskable(variables), ...more, ...secretsInEnvironment(inherited(() => true))]);
  return (text) => maskKeys(maskText(masker, text).replace(/MASKEDx+/g, "[masked]"));
}
