import { expect, test } from "bun:test";
import { errorsIn } from "./error-lines.ts";

const errorsOf = (...lines) => errorsIn(lines.join("\r\n"), (line) => line);
const WAIT = "TypeError: client.waitForTask is not a function";

test.each([
  [
    ["app.js:3", '  throw new Error("no");', "  ^", WAIT, "    at main (app.js:3:9) {", "  code: 1", "}"],
    WAIT,
  ],
  [
    ["i [AcmeApiError]: No such index.", "    at C.get (index.js:5:1) {", "  storedError: undefined,", "}"],
    "i [AcmeApiError]: No such index.",
  ],
  [[`lastError: ${WAIT}`], `lastError: ${WAIT}`],
  [[`Search failed: ${WAIT}`, "Done"], `Search failed: ${WAIT}`],
  [
    ["Traceback (most recent call last):", "    raise ValueError(x)", "acme.ApiError: 404"],
    "acme.ApiError: 404",
  ],
  [
    ["A1Error: a", "A2Error: b", "A2Error: b", "A3Error: c", "A4Error: d"],
    "A1Error: a | A2Error: b | A4Error: d",
  ],
  [
    ["not ok 1 - sorts", "  error: |-", "    Not equal:", "", "    1 !== 2", "  code: 'X'"],
    "not ok 1 - sorts | Not equal: 1 !== 2",
  ],
  [
    [">   assert total(x) == 2", "E   assert 1 == 2", "FAILED a.py::b - assert"],
    "FAILED a.py::b - assert | E assert 1 == 2",
  ],
  [["AError: a", "BError: b", WAIT, "AssertionError: c"], `AError: a | BError: b | ${WAIT}`],
  [["./main.go:7:2: c.Wait undefined"], "./main.go:7:2: c.Wait undefined"],
  [
    ["thread 'main' panicked at src/main.rs:2:5:", "no index"],
    "thread 'main' panicked at src/main.rs:2:5: no index",
  ],
  [['{"error": "none"}', "0 errors", "  } catch (error) {", "except KeyError:"], undefined],
])("the errors in %j", (lines, errors) => {
  expect(errorsOf(...lines)).toBe(errors);
});
