// Which tests a change broke, from what a runner printed before and after it. A starter whose tests all pass needs none of this.

const LONGEST_LINE = 400;

/** TAP, and Node, Jest, Vitest, Mocha, Bun, pytest, unittest, Go, Cargo and RSpec. The first group is the test's name. */
const FAILED = [
  /^not ok\b[ \d]*(?:- )?(.+)/,
  /^(?:[✖✗✘✕×●]|\(fail\)|\d+\)|--- FAIL:|FAIL:?|ERROR:(?= \S+ \())\s(.+)/,
  /^(?:FAILED|ERROR) (\S+\.py\S*)/,
  /^(.+) \.\.\. (?:FAIL|FAILED|ERROR)$/,
  /^rspec \S+ # (.+)/,
];
const PASSED = [/^ok (?! )\d* ?(?:- )?(.+)/, /^(?:[✔✓]|\(pass\)|--- PASS:|PASSED)\s(.+)/, /^(.+) \.\.\. ok$/];
const NO_TEST = /^(failing tests:|Console)$|# (TODO|SKIP)\b/i;
const TIME_TAKEN = /\s[([]?[\d.]+ ?m?s[)\]]?$/;

/** One run of the tests that did not end with 0. Two tests may have one name, so a name may be listed twice. */
export interface TestRun {
  passed: string[];
  failed: string[];
}

export function readTestRun(output: string): TestRun {
  const lines = output.split("\n").map((line) => line.trim().slice(0, LONGEST_LINE));
  const namesBy = (patterns: readonly RegExp[]): string[] =>
    lines.flatMap((line) => {
      const name = patterns
        .map((pattern) => pattern.exec(line)?.[1])
        .find(Boolean)
        ?.replace(TIME_TAKEN, "")
        .trim();
      return name && !NO_TEST.test(name) ? name : [];
    });
  return { passed: namesBy(PASSED), failed: namesBy(FAILED) };
}

export type TestComparison =
  /** `names` is empty where the run ended before it named any. */
  | { code: "broken"; names: string[] }
  /** Other tests fail now, and nothing shows whether they passed before or never got to run. */
  | { code: "unclear"; names: string[] }
  | { code: "none_broken" }
  /** The starter's own run names no test. */
  | { code: "unnamed" };

/** For two runs that both failed. */
export function compareTestRuns(before: TestRun, after: TestRun): TestComparison {
  const fresh = without(after.failed, before.failed);
  if (before.passed.length > 0) {
    const lost = without(before.passed, after.passed);
    // Some runners list the tests that pass only in a file where one fails.
    const mayBeUnlisted = fresh.length === 0 && after.failed.length > 0 && before.failed.length > 0;
    return lost.length === 0 || mayBeUnlisted ? { code: "none_broken" } : { code: "broken", names: lost };
  }
  if (before.failed.length === 0) return { code: "unnamed" };
  if (after.failed.length === 0) return { code: "broken", names: [] };
  if (fresh.length === 0) return { code: "none_broken" };
  return { code: without(before.failed, after.failed).length === 0 ? "broken" : "unclear", names: fresh };
}

/** The names that the first list has more often than the second. */
function without(names: readonly string[], others: readonly string[]): string[] {
  const theirs = Map.groupBy(others, String);
  return [...Map.groupBy(names, String)].flatMap(([name, { length }]) =>
    length > (theirs.get(name)?.length ?? 0) ? name : [],
  );
}
