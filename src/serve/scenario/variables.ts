import { isObject, parseJsonKeepingIds } from "../../system/json.ts";

export type Variables = Record<string, string>;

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
