/** Masked with each end of a long text and then dropped, so that no key or its telling words are cut in two. */
const MARGIN = 4000;

/** A text as it was read: whole, or its two ends with their margins. */
export interface RawText {
  start: string;
  end?: string;
  length: number;
  most: number;
}

export interface Excerpt {
  start: string;
  /** Only where the middle was left out. */
  cut?: { characters: number; end: string };
}

/** Holds no more than is needed to show `most` characters. The copies free the long string that a slice keeps alive. */
export function rawText(text: string, most: number): RawText {
  const copy = (part: string): string => Buffer.from(part).toString();
  const side = most / 2 + MARGIN;
  const { length } = text;
  return length <= 2 * side
    ? { start: copy(text), length, most }
    : { start: copy(text.slice(0, side)), end: copy(text.slice(-side)), length, most };
}

/** Masks first, and then cuts. */
export function excerptOf({ start, end, length, most }: RawText, clean: (text: string) => string): Excerpt {
  const first = clean(start).trimEnd();
  if (end === undefined && first.length <= most) return { start: first };
  const [head, tail] =
    end === undefined ? [first, first] : [first.slice(0, -MARGIN), clean(end).slice(MARGIN)];
  // A part of a line is dropped, unless the line is long.
  const opening = head.slice(0, most / 2).replace(/\n[^\n]{0,120}$/, "");
  const ending = tail.slice(-most / 2).replace(/^[^\n]{0,120}\n/, "");
  const characters = (end === undefined ? first.length : length) - opening.length - ending.length;
  return { start: opening.toWellFormed(), cut: { characters, end: ending.trimEnd().toWellFormed() } };
}
