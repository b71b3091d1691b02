import { distance } from "fastest-levenshtein";

const LONGEST_NAME = 100;

function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? []).map((word) => word.toLowerCase());
}

function singular(word: string): string {
  return word.replace(/ies$/, "y").replace(/(?<=..)s$/, "");
}

/**
 * How alike two names are, from 0 to 1. From `ALIKE` up, one is likely a slip for the other: another case or
 * number, a letter or two, or one word of several.
 */
export function likeness(written: string, known: string): number {
  if (Math.max(written.length, known.length) > LONGEST_NAME) return 0;
  const [ours, theirs] = [wordsOf(written).map(singular), wordsOf(known).map(singular)];
  const [a, b] = [ours.join(""), theirs.join("")];
  if (a === b) return a === "" ? 0 : 1;
  if (ours.toSorted().join() === theirs.toSorted().join()) return 0.95;
  const longest = Math.max(a.length, b.length);
  const isSwap =
    a.length === b.length && distance(a, b) === 2 && [...a].sort().join() === [...b].sort().join();
  const changes = isSwap ? 1 : distance(a, b);
  const spelled = 1 - changes / longest;
  if (longest >= 4 && changes <= (longest >= 9 ? 2 : 1)) return Math.max(SLIP, 0.94 * spelled);
  const shared = ours.filter((word) => word.length > 2 && theirs.includes(word));
  const share = (2 * shared.length) / (ours.length + theirs.length);
  const isStem = Math.min(a.length, b.length) >= 3 && (a.startsWith(b) || b.startsWith(a));
  return Math.min(SLIP - 0.01, Math.max(share, isStem ? ALIKE : 0) + spelled / 10);
}

export const ALIKE = 0.5;
/** Only the spelling differs. */
export const SLIP = 0.85;

/** The one name that was likely meant. Undefined where none is alike, or two are equally so. */
export function nearName(written: string, known: Iterable<string>, least = ALIKE): string | undefined {
  let [best, top, second]: [string | undefined, number, number] = [undefined, 0, 0];
  for (const name of known) {
    if (name === best) continue;
    const score = likeness(written, name);
    if (score > top) [best, top, second] = [name, score, top];
    else second = Math.max(second, score);
  }
  return top >= least && top - second > 0.01 ? best : undefined;
}
