import { expect, test } from "bun:test";
import { compareTestRuns, readTestRun } from "./test-results.ts";

test.each([
  ["TAP", "ok 1 - adds\n    not ok 2 - sorts\nnot ok 3 - later # TODO", ["adds"], ["sorts"]],
  ["Node", "✔ adds (0.4ms)\r\n✖ sorts (12.1ms)\r\n✖ failing tests:\r\n", ["adds"], ["sorts"]],
  [
    "Jest",
    "FAIL ./a.test.js (5.1 s)\n  ✓ adds (2 ms)\n  ● Console\n  ● cart › sorts",
    ["adds"],
    ["./a.test.js", "cart › sorts"],
  ],
  [
    "pytest",
    "PASSED t.py::adds\nFAILED t.py::sorts - assert 1\nERROR 12:01 no socket",
    ["t.py::adds"],
    ["t.py::sorts"],
  ],
  [
    "unittest",
    "adds (t.T) ... ok\nsorts (t.T) ... ERROR\nFAILED (errors=1)",
    ["adds (t.T)"],
    ["sorts (t.T)"],
  ],
  [
    "Go",
    "--- PASS: TestAdds (0.00s)\n--- FAIL: TestSorts (0.01s)\nFAIL\nok  \tshop/b\t0.1s",
    ["TestAdds"],
    ["TestSorts"],
  ],
  ["Cargo", "test adds ... ok\ntest sorts ... FAILED", ["test adds"], ["test sorts"]],
])("the tests that %s names", (_, output, passed, failed) => {
  expect(readTestRun(output)).toEqual({ passed, failed });
});

const run = (passed, failed) => ({ passed: [...passed], failed: [...failed] });

test.each([
  ["the same fail", run("ab", "x"), run("ab", "x"), "none_broken"],
  ["one is mended and another broken", run("ab", "x"), run("ax", "b"), "broken"],
  ["one of two with the same name is broken", run("a", "a"), run("", "aa"), "broken"],
  ["a file that did not load now runs, and a test in it fails", run("a", "f"), run("ab", "c"), "none_broken"],
  ["the runner dies before any test", run("a", "x"), run("", ""), "broken"],
  ["a mended file's tests are no longer listed", run("ab", "xy"), run("a", "x"), "none_broken"],
  ["only failures are listed, and there is one more", run("", "x"), run("", "xb"), "broken"],
  ["only failures are listed, and they are others", run("", "x"), run("", "b"), "unclear"],
  ["nothing is listed", run("", ""), run("", ""), "unnamed"],
])("two failing runs, where %s", (_, before, after, code) => {
  expect(compareTestRuns(before, after).code).toBe(code);
});
