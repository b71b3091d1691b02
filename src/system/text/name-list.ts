import { grouped } from "./plural.ts";

/** "a, b, c and 4 more". */
export function nameList(names: readonly string[], most = 8): string {
  const hidden = names.length - most;
  return names.slice(0, most).join(", ") + (hidden > 0 ? ` and ${grouped(hidden)} more` : "");
}

/** "a, b and c". */
export function andList(parts: readonly string[]): string {
  return parts.length > 1 ? `${parts.slice(0, -1).join(", ")} and ${parts.at(-1)}` : parts.join("");
}
