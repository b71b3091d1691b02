import type { HTMLElement } from "node-html-parser";
import { around } from "./page-content.ts";

const WIDEST_SPAN = 100;
/** A longer text is not written again for each column or row that it spans. */
const LONGEST_REPEATED = { across: 100, down: 1000 };

export interface Cell {
  element: HTMLElement;
  text: string;
}

/** A table's rows with a text for every column. Markdown has no spans, so a cell stands in each place that it covers. */
export function gridOf(rows: readonly { row: HTMLElement; cells: readonly Cell[] }[]): string[][] {
  const grid = rows.map((): (string | undefined)[] => []);
  const starts = new Set<number>();
  for (const [top, { row, cells }] of rows.entries()) {
    let column = 0;
    for (const { element, text } of cells) {
      while (grid[top]?.[column] !== undefined) column++;
      starts.add(column);
      const span = (name: string): number => Number.parseInt(element.getAttribute(name) ?? "", 10);
      const width = Math.min(Math.max(span("colspan") || 1, 1), WIDEST_SPAN);
      const height = span("rowspan") === 0 ? rows.length : Math.max(span("rowspan") || 1, 1);
      // A lone cell across the table is a heading or a note, and no column's value.
      const isRepeated = text.length <= LONGEST_REPEATED.across && (cells.length > 1 || column > 0);
      const group = groupOf(row);
      for (let down = 0; down < height && groupOf(rows[top + down]?.row) === group; down++) {
        const first = down > 0 && text.length > LONGEST_REPEATED.down ? "as above" : text;
        const places = grid[top + down] ?? [];
        for (let across = 0; across < width; across++)
          places[column + across] ??= across === 0 || isRepeated ? first : "";
      }
      column += width;
    }
  }
  const columns = [...starts].sort((a, b) => a - b);
  return grid.map((places) =>
    columns.filter((column) => column < places.length).map((column) => places[column] ?? ""),
  );
}

/** A span ends with the table's head, body or foot. */
function groupOf(row: HTMLElement | undefined): unknown {
  return row && around(row, "THEAD", "TBODY", "TFOOT", "TABLE");
}
