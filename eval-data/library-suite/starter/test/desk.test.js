import assert from "node:assert/strict";
import { test } from "node:test";
import book from "../commands/book.js";
import { pounds } from "../money.js";

test("money is shown in pounds", () => {
  assert.deepEqual([0, 5, 1250, -40].map(pounds), ["£0.00", "£0.05", "£12.50", "-£0.40"]);
});

test("book prints the title and what it costs to replace", async () => {
  const lines = [];
  const shelfmark = { books: { get: async () => ({ title: "Lost Maps", replacementCost: 899 }) } };
  await book({ shelfmark, args: ["1"], print: (line) => lines.push(line) });
  assert.deepEqual(lines, ["Lost Maps (£8.99 to replace)"]);
});
