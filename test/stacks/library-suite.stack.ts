import { expect, test } from "bun:test";
import { pdesk } from "../support/pdesk.ts";

test("each reference passes and all else fails, with no warning", async () => {
  const { code, json, stderr } = await pdesk(["check", "library-suite", "--json"]);
  expect(code, stderr).toBe(0);
  expect(json().tasks.map(({ apps }) => apps.map(({ status }) => status))).toEqual(
    Array(6).fill(["pass", "fail", "fail"]),
  );
  expect(json().warnings).toEqual([]);
});

test("the audit finds nothing, with the SDK read from inside the binary", async () => {
  // npm needs the user's own settings and cache.
  const { code, json, stderr } = await pdesk(["audit", "library-suite", "--json"], { env: process.env });
  expect(code, stderr).toBe(0);
  expect(json().findings).toEqual([]);
  expect(json().checks.find(({ check }) => check === "sdk").checked).toBe(3);
});
