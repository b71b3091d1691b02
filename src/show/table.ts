import Table from "cli-table3";
import { printable } from "../system/text/printable.ts";

/** A cell is one line, or several. */
export type Cell = string | readonly string[];

const BORDERS = ["top", "bottom", "left", "right", "mid"].flatMap((side) =>
  ["", "-mid", "-left", "-right"].map((joint) => [side + joint, ""]),
);

/** Aligned columns with no borders or colour, so that the output reads the same in a pipe. */
export function terminalTable(head: readonly string[], rows: readonly (readonly Cell[])[]): string {
  const table = new Table({
    chars: { ...Object.fromEntries(BORDERS), middle: "  " },
    style: { head: [], border: [], "padding-left": 0, "padding-right": 0 },
  });
  for (const row of [head, ...rows]) table.push(row.map((cell) => [cell].flat().map(printable).join("\n")));
  return table.toString().replace(/ +$/gm, "");
}
