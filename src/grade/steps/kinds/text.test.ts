import { expect, test } from "bun:test";
import { satisfies } from "./text.ts";

/** A page from nested lists of lines, each list and each line a block. */
function page(tree) {
  const view = { text: "", blocks: [] };
  const add = (node) => {
    const start = view.text.length;
    if (typeof node === "string") view.text += `${node}\n`;
    else node.forEach(add);
    view.blocks.push([start, view.text.length - 1]);
  };
  add(tree);
  return view;
}

const LATE = { text: ["overdue", "Emma"], absent: [], notBeside: ["Ulysses"] };

test.each([
  [
    "two sections",
    true,
    [
      ["Overdue", ["Emma"]],
      ["Out", ["Emma", "Ulysses"]],
    ],
  ],
  ["headings beside their tables", true, ["Overdue", ["Emma"], "Out", ["Emma", "Ulysses"]]],
  ["one list with a badge", true, ["Out", ["Ulysses", "EMMA  Overdue"]]],
  ["a list with both, below the heading", false, ["Overdue", ["Emma", "Ulysses"], "Out", []]],
  ["one row with both", false, ["Out", ["Emma overdue, Ulysses"]]],
  ["no heading", false, [["Emma"]]],
])("notBeside in %s: %p", (_layout, expected, tree) => {
  expect(satisfies(page(tree), LATE)).toBe(expected);
});
