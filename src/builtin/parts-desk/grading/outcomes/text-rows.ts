import type { View } from "../../../../grade/browser/view.ts";

/** Keeps a lone item from taking the whole page as its row. */
const LONGEST_ROW = 700;

/**
 * The row or card around each mention of `name`: the largest block that mentions none of the other names.
 * Where cells are laid out with no element for a row, it is the text up to the next name.
 * Unlike `rowsAbout`, it needs no table or list, so it also finds a part in running text.
 */
export function textRowsOf({ text, blocks }: View, name: string, names: readonly string[]): string[] {
  const places = (word: string): number[] =>
    [...text.matchAll(new RegExp(RegExp.escape(word), "gi"))].map(({ index }) => index);
  const own = places(name);
  // A row also ends where the same name stands in another table.
  const others = names.filter((other) => !name.toLowerCase().includes(other.toLowerCase())).flatMap(places);
  const rows = own.map((place) => {
    const lineEnd = `${text}\n`.indexOf("\n", place);
    const lineStart = text.lastIndexOf("\n", place) + 1;
    const stops = [...others, ...own.filter((other) => other < lineStart || other > lineEnd)];
    const [start, end] = blocks
      .filter(([from, to]) => from <= place && place < to && to - from <= LONGEST_ROW)
      .filter(([from, to]) => !stops.some((stop) => from <= stop && stop < to))
      .reduce(
        (widest, block) => (block[1] - block[0] > widest[1] - widest[0] ? block : widest),
        [place, place],
      );
    const block = text.slice(start, end).trim();
    if (/\d[.,]\d|[$€£]/.test(block) || block.includes(" | ")) return block;
    const next = Math.min(...stops.filter((stop) => stop > place), place + LONGEST_ROW / 2);
    return text.slice(start, Math.max(end, next)).trim();
  });
  return [...new Set(rows)];
}
