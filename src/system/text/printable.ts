/** Controls, line separators and the marks that reorder text: each can forge or hide terminal output. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** One line of untrusted text, with anything a terminal would act on spelled out as `\u001b`. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, unicodeEscape);
}

/** As `printable`, for text whose line breaks and tabs belong to it. */
export function printableLines(text: string): string {
  return text.replace(UNPRINTABLE, (found) => ("\n\t".includes(found) ? found : unicodeEscape(found)));
}

/** Compact JSON that is safe to show: `JSON.stringify` alone lets C1 controls through, and half characters that jq refuses. */
export function printableJson(value: unknown): string {
  return printable(
    JSON.stringify(value, (_key, each: unknown) => (typeof each === "string" ? each.toWellFormed() : each)),
  );
}

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}
