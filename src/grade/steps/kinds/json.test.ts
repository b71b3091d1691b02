import { expect, test } from "bun:test";
import { differenceOf } from "./json.ts";

const compare = (wanted, seen, written = wanted) => differenceOf({ wanted, written }, seen, [])?.();

test.each([
  [{ a: 1 }, { a: 1, b: 2 }, undefined],
  [{ a: "*" }, { a: null }, undefined],
  [{ a: "*" }, { b: 1 }, 'Its JSON has no key "a". Its keys are ["b"].'],
  [{ a: 1 }, { a: "1" }, 'In its JSON, a is "1", and not 1.'],
  [{ a: "1" }, { a: 1 }, 'In its JSON, a is 1, and not "1".'],
  [{ a: null }, { a: 0 }, "In its JSON, a is 0, and not null."],
  [{}, [], "Its JSON is [], and not {}."],
  [[], [1], "Its JSON has 1 item, and not 0: [1]."],
  [[{ n: 1 }, { n: 2 }], [{ n: 2 }, { n: 1 }], "In its JSON, [0].n is 2, and not 1."],
  [[1, "..."], [1], undefined],
  [["...", 3], [3, 1], "In its JSON, [1] is 1, and not 3."],
  [[1, "...", 1], [1], "Its JSON has 1 item, and not 2 or more: [1]."],
  [["...", 2, 3, "...", 5, "..."], [2, 2, 3, 4, 5], undefined],
  [["...", 3, "...", 2, "..."], [1, 2, 3], "Its JSON lacks 2 after its item 3: [1,2,3]."],
  [["...", 2, "...", 2], [1, 2], "Its JSON lacks 2: [1,2]."],
])("%j against %j", (wanted, seen, difference) => {
  expect(compare(wanted, seen)).toBe(difference);
});

test("a variable stands for a number too, and its value is never a wildcard", () => {
  expect(compare({ id: "7" }, { id: 7 }, { id: "variable" })).toBeUndefined();
  expect(compare({ id: "7" }, { id: [7] }, { id: "variable" })).toBeDefined();
  expect(compare({ id: "*" }, { id: 7 }, { id: "variable" })).toBeDefined();
});
