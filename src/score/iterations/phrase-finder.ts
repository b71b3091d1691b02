import { once } from "../../system/once.ts";

const NO_LETTERS = /[^a-z\d\u00c0-\u1fff\u3040-\ud7ff]+/g;
/** A phrase is known by a hash of this many of its last letters, or of as many as the shortest has. */
const ENDING = 4;
const HASHES = 0x10000;

/** For each UTF-16 unit, the letter that it counts as, or 0. Only ASCII's capitals are made small. */
const letterTable = once(() => {
  const table = new Uint16Array(0x10000);
  for (const [first, last] of ["09", "az", "\u00c0\u1fff", "\u3040\ud7ff"].map(unitsOf))
    for (let unit = first ?? 0; unit <= (last ?? 0); unit++) table[unit] = unit;
  return table.copyWithin(0x41, 0x61, 0x7b);
});

function unitsOf(text: string): number[] {
  return Array.from(text, (letter) => letter.charCodeAt(0));
}

/**
 * Looks for many phrases in one pass over each text, with a rolling hash as in Rabin and Karp's search. Only letters
 * and digits count, in either case. It gives the phrases that any of the texts holds, in their own order.
 *
 *     phraseFinder(["API key", "token"])(["Send your *api-key*."]) // ["API key"]
 */
export function phraseFinder(phrases: readonly string[]): (texts: readonly string[]) => string[] {
  const sought = phrases.map((phrase) => ({
    phrase,
    letters: unitsOf(phrase.toLowerCase().replace(NO_LETTERS, "")),
    isFound: false,
  }));
  const lengths = sought.map(({ letters }) => letters.length).filter(Boolean);
  const shift = Math.ceil(Math.log2(HASHES) / lengths.reduce((a, b) => Math.min(a, b), ENDING));
  const byHash = Map.groupBy(sought, ({ letters }) =>
    letters.reduce((hash, letter) => ((hash << shift) ^ letter) & (HASHES - 1), 0),
  );
  const isHash = new Uint8Array(HASHES);
  for (const hash of byHash.keys()) isHash[hash] = 1;

  return (texts) => {
    for (const each of sought) each.isFound = each.letters.length === 0;
    for (const written of texts) {
      const text = /[^\0-\x7f]/.test(written) ? written.toLowerCase() : written;
      scan(text, shift, isHash, (hash, at) => {
        for (const each of byHash.get(hash) ?? []) each.isFound ||= endsAt(text, at, each.letters);
      });
    }
    return sought.filter(({ isFound }) => isFound).map(({ phrase }) => phrase);
  };
}

function scan(
  text: string,
  shift: number,
  isHash: Uint8Array,
  onHash: (hash: number, at: number) => void,
): void {
  const table = letterTable();
  let hash = 0;
  for (let at = 0; at < text.length; at++) {
    const letter = table[text.charCodeAt(at)] as number;
    if (letter === 0) continue;
    hash = ((hash << shift) ^ letter) & (HASHES - 1);
    if (isHash[hash] === 1) onHash(hash, at);
  }
}

function endsAt(text: string, end: number, letters: readonly number[]): boolean {
  const table = letterTable();
  let left = letters.length;
  for (let at = end; at >= 0 && left > 0; at--) {
    const letter = table[text.charCodeAt(at)];
    if (letter !== 0 && letter !== letters[--left]) return false;
  }
  return left === 0;
}
