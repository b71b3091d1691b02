import { expect, test } from "bun:test";
import { evaluate } from "./kinds/let.ts";
import { showsValue, valuesBeside } from "./values.ts";

test.each([
  ["today + 21 days", "2028-03-10"],
  ["today - 1 day", "2028-02-17"],
  ["due - today", "12"],
  ["price * 3 + 0.1 - 4 / 2", "1.4"],
  ["price * missing", undefined],
  ["name + 1", undefined],
  ["today + due", undefined],
])("%s is %p", (formula, value) => {
  expect(evaluate(formula, { today: "2028-02-18", due: "2028-03-01", price: "1.10", name: "Ada" })).toBe(
    value,
  );
});

test.each([
  ...["2027-09-01", "2027/9/1", "01/09/2027", "9/1/27", "1.9.2027", "Wed, 1 Sept 2027"].map((text) => [
    text,
    true,
  ]),
  ...["September 1st, 2027", "due Sep 1", "the 1st of September", "01-Sep-2027"].map((text) => [text, true]),
  ...["2027-09-11", "11 Sep 2027", "1 Sept 2026", "Sep 1, 2028", "Sep 12", "1 Sep. 2026"].map((text) => [
    text,
    false,
  ]),
])("%s is 1 September 2027: %p", (text, expected) => {
  expect(showsValue(text, "2027-09-01")).toBe(expected);
});

test.each([
  ["$1,250.00", "1250", true],
  ["15 days", "5", false],
  ["due 5 Jan 2027", "5", false],
  ["Shelfmark", "Elf", false],
])("%s shows %s: %p", (text, value, expected) => {
  expect(showsValue(text, value)).toBe(expected);
});

test.each([
  ["Lent 5 Dec, due Sat, 26 Dec", "due", "2026-12-26", ["26 dec"]],
  ["Lent 5 Dec, due 3 days ago", "due", "2026-12-26", []],
  ["Due 26 Dec 2026 5 days late", "days late", "5", ["5"]],
  ["Loan 14 Days late: 5", "days late", "5", ["5"]],
])("in %s, %s has its own value", (text, label, value, expected) => {
  expect(valuesBeside(text, label, value)).toEqual(expected);
});
