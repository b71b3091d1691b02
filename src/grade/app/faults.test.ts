import { expect, test } from "bun:test";
import { faultIn } from "./faults.ts";

test.each([
  ["/bin/sh: 1: ruby: not found", "no_runtime"],
  ["./start.sh: line 3: python3.12: command not found", "no_runtime"],
  ["/usr/bin/env: ‘node’: No such file or directory", "no_runtime"],
  ["make: go: No such file or directory", "no_runtime"],
  ["/bin/sh: 1: ./server: Exec format error", "no_runtime"],
  ["Error [ERR_UNKNOWN_BUILTIN_MODULE]: No such built-in module: node:sqlite", "old_runtime"],
  ["go: go.mod requires go >= 1.99 (running go 1.26; GOTOOLCHAIN=local)", "old_runtime"],
  ["npm error code E503", "no_registry"],
  ["ENOSPC: no space left on device, write", "disk_full"],
  ["node: bad option: --experimental-strip-types", "old_runtime"],
  ["node: bad option: --experimental-magic", undefined],
  ["Error [ERR_UNKNOWN_BUILTIN_MODULE]: No such built-in module: node:fetch", undefined],
  ["sh: 1: tsc: not found", undefined],
  ["npm error code E404", undefined],
  ["Error: Cannot find module 'express'", undefined],
  ["ERROR: No matching distribution found for flaskk", undefined],
  ["Error: connect ECONNREFUSED 127.0.0.1:8787", undefined],
  ["GET /assets/node: not found in cache", undefined],
])("%s", (line, code) => {
  expect(faultIn(line, false)?.code).toBe(code);
});

test("a refused connection is the network's fault only in a step that downloads", () => {
  expect(faultIn("dial tcp 127.0.0.1:1: connect: connection refused", true)?.code).toBe("no_registry");
});
