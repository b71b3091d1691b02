import { randomInt } from "node:crypto";

/** Letters only, and short, so that no rule for names refuses it and no app can know it beforehand. */
export function randomWord(): string {
  const pick = (letters: string): string => letters.charAt(randomInt(letters.length));
  return Array.from({ length: 4 }, () => pick("bdfgklmnprstvz") + pick("aeiou")).join("");
}
