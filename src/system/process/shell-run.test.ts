import { expect, test } from "bun:test";
import { lastWords } from "./shell-run.ts";

test("a test runner is quoted by what failed, and not by its tally", () => {
  const stdout = "not ok 1 - adds\n  ---\nok 2 - sorts\n# fail 1\n# skipped 0\n# todo 0\n";
  expect(lastWords({ stdout, stderr: "npm error Lifecycle script failed" })).toBe("not ok 1 - adds");
  expect(lastWords({ stdout: "a\nb\nc\nd\n", stderr: "" })).toBe("b | c | d");
});
