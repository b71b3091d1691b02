import { maskKeys } from "../system/secrets/mask.ts";
import { oneLine, shortened } from "../system/text/short-text.ts";

/** Far more than is kept, so that a secret which begins in the kept part is whole when it is masked. */
const MOST_SEARCHED = 6000;

/** An app's text for a verdict, on one line. It is masked before it is cut short, since half a secret is no longer known. */
export function excerpt(text: string, longest = 300, lineBreak = " | "): string {
  const lines = maskKeys(text.trim().slice(0, MOST_SEARCHED)).split("\n");
  return shortened(lines.map(oneLine).filter(Boolean).join(lineBreak), longest);
}
