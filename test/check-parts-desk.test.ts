import { expect, test } from "bun:test";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CHECK_MS, check, edited, grades, referenceApp, usedTrial } from "./support/parts-desk-apps.ts";
import { folder, LINUX, pdesk, serve } from "./support/pdesk.ts";

test.concurrent(
  "the reference passes in a trial, with its key file withheld, and the result fills column 6",
  async () => {
    const { log, key } = await usedTrial();
    const app = referenceApp();
    writeFileSync(join(app, "credentials.json"), JSON.stringify(key));
    const result = await check(app, ["--trial", log]);
    expect([result.verdicts, result.code], result.story).toEqual(["pppppp", 0]);
    expect(result.checks[0].observed).toStartWith("With credentials.json withheld, the app installed itself");
    for (const { screenshot } of result.checks)
      expect(readFileSync(join(result.folder, screenshot)).subarray(1, 4).toString()).toBe("PNG");
    expect(JSON.parse(readFileSync(join(app, "credentials.json"), "utf8"))).toEqual(key);
    const stored = JSON.parse(
      readFileSync(join(log.replace(/log$/, "trial"), "checks/1/result.json"), "utf8"),
    );
    expect(stored.checks).toEqual(result.checks);
  },
  CHECK_MS,
);

grades(
  "the VIN as a reference, a stale list, swapped columns, a step back and an ordered quantity each fail",
  () =>
    edited(
      referenceApp(),
      ["desk.js", "randomUUID().slice(0, 8)", "vin"],
      ["public/page.js", "const parts = job.parts", "const parts = (window.first ??= job.parts)"],
      ["public/page.js", '"Part", ...basket.suppliers', '"Part", ...basket.suppliers.toReversed()'],
      ["public/page.js", ' && delivered.get(id) !== "order_confirmed"', ""],
      ["public/page.js", "line.invoiced_quantity", "line.ordered_quantity"],
    ),
  "fffpff",
  ["job_already_exists", "lacked Wheel arch liner", "as that of", "went back to", "the wrong quantity"],
);

test("a busy port and a missing display are faults of the machine, and record nothing", async () => {
  await using sandbox = await serve(["--docs-mode", "html"]);
  const cwd = folder();
  const run = (...args) =>
    pdesk(["check", "parts-desk", referenceApp(), "--out", "results", ...args], { cwd });
  const busy = await run("--port", new URL(sandbox.url).port);
  expect([busy.code, busy.stderr]).toEqual([3, expect.stringContaining("Stop `pdesk serve` first")]);
  if (LINUX) {
    const blind = await run("--port", "0", "--driver", "human");
    expect([blind.code, blind.stderr]).toEqual([3, expect.stringContaining("needs a display")]);
  }
  expect(readdirSync(cwd)).not.toContain("results");
});
