import { grouped } from "./plural.ts";

/** "a, b, c and 4 more". */
export function nameList(names: readonly string[], most = 8): string {
  const hidden = names.length - most;
  return names.slice(0, most).join(", ") + (hidden > 0 ? ` and ${grouped(hidden)} more` : "");
}
