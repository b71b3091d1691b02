import { FAILED_TEST } from "../../system/process/shell-run.ts";
import { excerpt } from "../excerpt.ts";

const LONGEST_LINE = 2000;
const MOST_ERRORS = 3;
/** How many lines may go on with a message that ends in a colon. */
const MOST_MORE = 16;

/** How runtimes, compilers and test runners begin the line that says what went wrong. */
const ERROR = new RegExp(
  [
    // As in `TypeError: x`, also after a few words of the app's own. `new Error(` in quoted source is none.
    // Node prints a minified class as `i [ApiError]: x`, and then its fields, of which `storedError: x` is no error.
    /^[^(){}=;"'`]{0,160}?(?:Error|Exception)(?<!^[a-z]\w*)(?:\]| \[\w+\])?: |^[\w.$]{0,80}(?:Error|Exception):?$/,
    /^(?:\[?(?:error|fatal)(?:\[\w+\]|\])?|panic|Exception in thread "[^"]*"|thread '[^']*' .*panicked at \S+)[: ]/i,
    /^\S{1,200}(?:\.go:\d+(?::\d+)?: |\(\d+,\d+\): error )/,
    /^E {2,}(?:assert |Failed: )|^npm (?:ERR!|error) Missing|: (?:command )?not found$|: Permission denied$|can't open file |: No module named /,
  ]
    .map(({ source, ignoreCase }) => (ignoreCase ? `(?i:${source})` : source))
    .join("|"),
);
/** A stack frame, or the next key of a test report. */
const END_OF_MESSAGE = /^(?:at |File "|Traceback |(?:code|name|stack|note): |\.\.\.$|Node\.js v)/;
const ASSERTION = /assert/i;
const GOES_ON = /(?::|\|-?)$/;

/** Picks the telling lines out of a program's output, as it comes. */
export interface ErrorLines {
  add(line: string): void;
  /** The first test that failed, the first errors and the last one. Undefined where there was none. */
  text(): string | undefined;
}

/** `clean` takes out of a line what must not be shown. */
export function errorLines(clean: (line: string) => string): ErrorLines {
  const errors: string[][] = [];
  let failedTest: string | undefined;
  let room = 0;
  const keep = (line: string): boolean => {
    if (!GOES_ON.test(line) && errors.some(([first]) => first === line)) return false;
    // Python gives the cause first and Node gives it last, so both ends are kept. A crash says more than an assertion.
    if (errors.length === MOST_ERRORS && ASSERTION.test(line)) return false;
    errors.splice(MOST_ERRORS - 1, 1, [line]);
    return true;
  };
  return {
    add(raw) {
      const line = raw.slice(0, LONGEST_LINE).trim();
      if (line === "") return;
      if (FAILED_TEST.test(line)) {
        failedTest ??= line;
        room = 0;
      } else if (ERROR.test(line)) {
        room = keep(line) && GOES_ON.test(line) ? MOST_MORE : 0;
      } else if (room > 0 && !END_OF_MESSAGE.test(line)) {
        errors.at(-1)?.push(line);
        room--;
      } else room = 0;
    },
    text() {
      const told = [...(failedTest ? [[failedTest]] : []), ...errors].map((lines) =>
        excerpt(
          lines
            .map(clean)
            .join(" ")
            .replace(/^error: \|-? /, ""),
        ),
      );
      return [...new Set(told)].join(" | ") || undefined;
    },
  };
}

export function errorsIn(output: string, clean: (line: string) => string): string | undefined {
  const found = errorLines(clean);
  for (const [line] of output.matchAll(/[^\n]+/g)) found.add(line);
  return found.text();
}
