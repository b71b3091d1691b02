import { expect, test } from "bun:test";
import { freePort } from "./listen.ts";

test("a free port is never one that the system, or an earlier call, could also hand out", async () => {
  const ports = await Promise.all(Array.from({ length: 300 }, freePort));
  expect(new Set(ports).size).toBe(300);
  expect(Math.max(...ports)).toBeLessThan(32_768);
});
