import { expect, test } from "bun:test";
import { doubtFrom } from "./left-out.ts";

const packages = [{ path: "node_modules", why: "packages" }];
const steps = (install, line) => [
  { name: "install", status: install, output: [] },
  { name: "start", status: "fail", output: [line] },
];

test("a missing package casts doubt only where the folder had packages that nothing installs", () => {
  const missing = "Error: Cannot find module 'ws'";
  expect(doubtFrom(packages, steps("skipped", missing))).toContain("node_modules was left out");
  expect(doubtFrom(packages, steps("pass", missing))).toBeUndefined();
  expect(doubtFrom([], steps("skipped", missing))).toBeUndefined();
  expect(doubtFrom(packages, steps("skipped", "Error: Cannot find module './room.js'"))).toBeUndefined();
});
