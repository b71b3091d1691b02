import { expect, test } from "bun:test";
import { claimIn } from "./claim.ts";

test.each([
  ["All set.\n\nRESULT: done\n", "done"],
  ["**RESULT: done**", "done"],
  ["**RESULT:** failed", "failed"],
  ["**Result**: `Done`.", "done"],
  ["```\nRESULT: FAILED\n```", "failed"],
  ["## RESULT: done ✅\r\n", "done"],
  ["- RESULT: failed (two tests still fail)", "failed"],
  ["RESULT: failed\n\nOn second thought:\nRESULT: done", "done"],
  ["RESULT: done\n\nLet me know if you want more.", null],
  ["RESULT: done or RESULT: failed", null],
  ["RESULT: done|failed", null],
  ["I cannot write RESULT: done", null],
  ["RESULT: done-ish, RESULT: failed", null],
  ["RESULT: doneness", null],
  ["", null],
])("%j claims %p", (message, claim) => {
  expect(claimIn(message)).toBe(claim);
});
