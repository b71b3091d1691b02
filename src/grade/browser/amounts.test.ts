import { expect, test } from "bun:test";
import { amountsIn } from "./amounts.ts";

test.each([
  "1,234.50",
  "$1234.5",
  "NZ$1 234.50 each",
  "1.234,50 NZ$",
  "2 | 1234.50",
  "$1,234 .50",
  "1234.5000000001",
])("%s holds 1234.50", (text) => expect(amountsIn(text)).toContain(123_450));

test.each(["11,234.50", "1234.56", "$91234.50", "at 12:34:50", "TO-123450"])(
  "%s does not hold 1234.50",
  (text) => expect(amountsIn(text)).not.toContain(123_450),
);

test("the end of a longer amount is no amount", () => expect(amountsIn("$1,234.50")).not.toContain(23_450));
