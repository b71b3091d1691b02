import { maskKnown } from "../secrets/known.ts";
import { shortened } from "./short-text.ts";

/** Someone else's text for a message: in double quotes, escaped, cut short, and with known secrets masked. */
export function inQuotes(text: string): string {
  return JSON.stringify(shortened(maskKnown(text), 160));
}
