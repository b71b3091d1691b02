import type { Remark } from "../../record/formats/report.ts";
import { type Judged, labelOf } from "./judge.ts";

/** Each thing that is said of any attempt, once, the commonest first. */
export function remarksOf(
  attempts: readonly Judged[],
  said: (attempt: Judged) => readonly string[] | undefined,
  label: (attempt: Judged) => string = labelOf,
): Remark[] {
  const byText = new Map<string, string[]>();
  for (const attempt of attempts)
    for (const text of new Set(said(attempt))) byText.getOrInsert(text, []).push(label(attempt));
  return Array.from(byText, ([text, labels]) => ({ text, attempts: labels })).sort(
    (a, b) => b.attempts.length - a.attempts.length,
  );
}
