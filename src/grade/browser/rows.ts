import { type Cell, mentions, type Row, type TextSpan, type View } from "./view.ts";

/** Keeps a lone item from taking the whole page as its row. */
const LONGEST_ROW = 700;

/**
 * The row or card around each mention of `name`: the largest block that mentions none of the other names.
 * Where cells are laid out with no element for a row, it is the text up to the next name.
 */
export function rowsOf({ text, blocks }: View, name: string, names: readonly string[]): string[] {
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

type PageRows = Pick<View, "text" | "rows">;

export function textOfRow({ text }: Pick<View, "text">, { span }: Row): string {
  return text.slice(...span).replace(/^[\s|]+/, "");
}

export function encloses([from, to]: TextSpan, [start, end]: TextSpan): boolean {
  return from <= start && end <= to;
}

/**
 * The rows that are about `name`, one for each table or list that has it. Where rows lie within one another, as a
 * card's lines do, it is the widest that mentions none of the `others` and holds no table or titled list of its own.
 */
export function rowsAbout(view: PageRows, name: string, others: readonly string[] = []): Row[] {
  const rivals = others.filter((other) => !mentions(name, other));
  const own = view.rows.filter((row) => mentions(textOfRow(view, row), name));
  const alone = own.filter((row) => !rivals.some((other) => mentions(textOfRow(view, row), other)));
  const holds = (outer: Row, inner: Row): boolean =>
    own.indexOf(outer) < own.indexOf(inner) && encloses(outer.span, inner.span);
  const isSection = (row: Row): boolean =>
    own.some(
      (inner) =>
        holds(row, inner) &&
        (textOfRow(view, inner).includes(" | ") ||
          (inner.title !== row.title && inner.title !== "" && !mentions(inner.title, name))),
    );
  const records = alone.filter((row) => !isSection(row));
  return records.filter((row) => !records.some((outer) => holds(outer, row)));
}

/** A row's cells whose heading or label matches. None means that the row does not say which value is which. */
export function cellsUnder({ cells }: Row, heading: RegExp): Cell[] {
  return cells.filter((cell) => cell.heading.search(heading) !== -1);
}
