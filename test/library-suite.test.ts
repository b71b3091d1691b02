import { expect, test } from "bun:test";
import { pdesk } from "./support/pdesk.ts";

// All eighteen of its apps, and the audit of its SDK, are in stacks/library-suite.stack.ts.
test("an app that meets the suite's 429s and 504s is judged, and the API is not blamed", async () => {
  const { code, stdout, stderr } = await pdesk(["check", "library-suite", "--task", "retries"]);
  expect(code, stderr).toBe(0);
  expect(stdout).toContain("The reference passes.");
  expect(stdout).toContain("The wrong app eval-data/library-suite/apps/retries/guesses-the-header fails.");
  expect(stdout).toMatch(/2:435:Cover\s+2:435:Cover/);
});

test("its docs hold every fact that a task turns on", async () => {
  const { passed, outcomes, gaps } = (await pdesk(["trace", "library-suite", "--json"])).json();
  expect([passed, outcomes.length, gaps]).toEqual([true, 10, []]);
});
