import { type Cell, mentions, type Row, type TextSpan, type View } from "./view.ts";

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
