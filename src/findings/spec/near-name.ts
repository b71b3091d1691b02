import { distance } from "fastest-levenshtein";

const LONGEST_NAME = 100;

/** The least likeness of names that share a word, that share most words, and that differ only in spelling. */
export const [ALIKE, CLOSE, SLIP] = [0.5, 0.66, 0.85];

interface Spelling {
  words: string[];
  letters: string;
  sorted: string;
}

const spellings = new Map<string, Spelling>();

/** The words of a name or a sentence, in lower case and in the singular. */
export function wordsIn(text: string): string[] {
  return (text.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? []).map((word) =>
    word
      .toLowerCase()
      .replace(/ies$/, "y")
      .replace(/(?<=..)s$/, ""),
  );
}

function spellingOf(name: string): Spelling {
  const words = wordsIn(name);
  return { words, letters: words.join(""), sorted: words.toSorted().join() };
}

function mayBeAlike({ letters: a, words }: Spelling, { letters: b, words: others }: Spelling): boolean {
  return (
    a[0] === b[0] ||
    (a.at(-1) === b.at(-1) && Math.abs(a.length - b.length) <= 2) ||
    words.some((word) => others.includes(word))
  );
}

/** How alike two names are, from 0 to 1. */
export function likeness(written: string, known: string): number {
  if (Math.max(written.length, known.length) > LONGEST_NAME) return 0;
  const ours = spellings.getOrInsertComputed(written, spellingOf);
  const theirs = spellings.getOrInsertComputed(known, spellingOf);
  const [a, b] = [ours.letters, theirs.letters];
  if (a === b) return a === "" ? 0 : 1;
  if (ours.sorted === theirs.sorted) return 0.95;

  const [shortest, longest] = [Math.min(a.length, b.length), Math.max(a.length, b.length)];
  // Most names are nothing alike, which shows without measuring.
  if (!mayBeAlike(ours, theirs)) return 0;
  const shared = ours.words.filter((word) => theirs.words.includes(word));
  const isStem = shortest >= 3 && (a.startsWith(b) || b.startsWith(a));

  const edits = distance(a, b);
  const isSwap = edits === 2 && shortest === longest && [...a].sort().join() === [...b].sort().join();
  const changes = isSwap ? 1 : edits;
  const spelled = 1 - changes / longest;
  if (shortest >= 3 && longest >= 4 && changes <= (longest >= 9 ? 2 : 1)) return SLIP + spelled / 11;
  const share = shared.some(({ length }) => length > 2)
    ? (2 * shared.length) / (ours.words.length + theirs.words.length)
    : 0;
  return (
    0.95 * Math.min(0.78, Math.max(share, isStem ? (edits <= 3 ? CLOSE : ALIKE) : 0)) + 0.034 + spelled / 15
  );
}

/** Whether one name is the other with letters left out of its middle, as `qty` is `quantity`. */
export function isContraction(a: string, b: string): boolean {
  const [short = "", long = ""] = [a, b]
    .map((name) => wordsIn(name).join(""))
    .sort((x, y) => x.length - y.length);
  let found = 0;
  for (const letter of long) found += Number(letter === short[found]);
  return short.length >= 3 && found === short.length && short[0] === long[0] && short.at(-1) === long.at(-1);
}

/** The one name that was likely meant. Undefined where none is alike, or two are equally so. */
export function nearName(written: string, known: Iterable<string>, least = ALIKE): string | undefined {
  let [best, top, second]: [string | undefined, number, number] = [undefined, 0, 0];
  for (const name of known) {
    if (name === best) continue;
    const score = likeness(written, name);
    if (score > top) [best, top, second] = [name, score, top];
    else second = Math.max(second, score);
  }
  return top >= least && top - second > (top >= SLIP ? 0 : 0.02) ? best : undefined;
}
