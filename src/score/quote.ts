import { constant } from "../system/once.ts";
import { maskKeys } from "../system/secrets/mask.ts";
import { oneLine, shortened } from "../system/text/short-text.ts";

export const LONGEST_QUOTE = 300;
/** Far more than is kept, so that no key is cut in two before it is masked. */
const MASKED = 4000;

/** Text from a transcript, fit to keep: one short line with no keys. */
export function quoted(text: string): string {
  const line = oneLine(maskKeys(Bun.stripANSI(text.slice(0, MASKED))));
  // A slice would keep the whole of a large output alive, and a copy does not.
  return Buffer.from(shortened(line, LONGEST_QUOTE)).toString();
}

/** The same, put off for a text that is no longer than its quote would be. */
export function quotedLater(text: string): () => string {
  return text.length > LONGEST_QUOTE ? constant(quoted(text)) : quoted.bind(null, structuredClone(text));
}

/** The line of `text` that holds the character at `at`. Of a long line, the part from the word before it. */
export function lineAround(text: string, at: number): string {
  const start = text.lastIndexOf("\n", at) + 1;
  const end = text.indexOf("\n", at);
  return quoted(text.slice(at - start > LONGEST_QUOTE / 2 ? at : start, end === -1 ? undefined : end));
}
