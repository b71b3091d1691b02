import { expect, test } from "bun:test";
import { countsIn, figuresIn, isOneOf } from "./figures.ts";

test.each([
  "$1,234.50",
  "NZ$1234.5",
  "NZD 1234.50",
  "1.234,50 NZ$ 3 days",
  "1 234,50 NZD 3 days",
  "6 × 1234.50",
  "$1,234 .50",
  "$1,235",
  "TO-52119, 31.12.2026 10:15:01.25, up 4.25%: $1234.5000000002",
])("%j holds one sum of money, 1234.50", (text) => {
  expect(figuresIn(text).map((figure) => isOneOf(figure, [123_450]))).toEqual([true]);
});

test.each(["$1,234.00", "$1,234", "$12.35", "$123,450.00"])("%j is not 1234.50", (text) => {
  expect(figuresIn(text).map((figure) => isOneOf(figure, [123_450]))).toEqual([false]);
});

test.each([
  ["6 × $12.50", [6]],
  ["Lamp x6, TO-52119, 10:15", [6]],
  ["6 412.50", [6]],
  ["5 → 4", [5, 4]],
])("%j counts %j", (text, expected) => {
  expect(countsIn(text)).toEqual(expected);
});
