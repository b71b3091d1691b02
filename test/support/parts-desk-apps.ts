import { expect, test } from "bun:test";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { applyPatch, parsePatch } from "diff";
import { inLanes } from "./lanes.ts";
import { install } from "./parts-desk.ts";
import { folder, PROJECT, pdesk, serve } from "./pdesk.ts";

export const BROKEN = join(PROJECT, "eval-data/parts-desk/broken");
/** It includes the wait for a turn, behind every other check of the file. */
export const CHECK_MS = 600_000;

/** A copy of the reference app. `shape` lays a folder of test/apps/parts-desk over it, and `broken` patches it. */
export function referenceApp({ shape, broken } = {}) {
  const app = folder();
  cpSync(join(PROJECT, "eval-data/parts-desk/reference"), app, { recursive: true });
  if (shape) cpSync(join(PROJECT, "test/apps/parts-desk", shape), app, { recursive: true });
  for (const patch of broken ? parsePatch(readFileSync(join(BROKEN, `${broken}.patch`), "utf8")) : []) {
    const file = join(app, patch.newFileName.replace(/^b\//, ""));
    const patched = applyPatch(readFileSync(file, "utf8"), patch);
    if (patched === false) throw new Error(`${broken}.patch no longer applies to ${file}`);
    writeFileSync(file, patched);
  }
  return app;
}

/** Each edit is a file, a text that must be in it, and what takes its place. */
export function edited(app, ...edits) {
  for (const [name, text, replacement] of edits) {
    const source = readFileSync(join(app, name), "utf8");
    if (!source.includes(text)) throw new Error(`${name} does not hold ${text}`);
    writeFileSync(join(app, name), source.replace(text, replacement));
  }
  return app;
}

// A check spends about half of its time waiting, so two at once keep two cores busy without starving either.
const inTurn = inLanes(2);

/** Runs `check parts-desk`. `verdicts` has a letter for each outcome, as in "ppfupp". */
export function check(app, args = ["--port", "0"], options = {}) {
  return inTurn(async () => {
    const { stdout, stderr, code } = await pdesk(["check", "parts-desk", app, "--json", ...args], options);
    if (stdout === "") throw new Error(stderr);
    const result = JSON.parse(stdout);
    const verdicts = result.checks.map(({ status }) => status[0]).join("");
    const story = result.checks.map(({ id, observed }) => `${id}. ${observed}`).join("\n");
    return { ...result, code, verdicts, story };
  });
}

/** Spares each check a start of npm. The tests in a trial find the command for themselves. */
const DIRECT = ["--port", "0", "--start", "node server.js"];

/** A test that `app()` gets these verdicts, for reasons that hold these words. */
export const grades = (name, app, verdicts, words: string | string[] = [], args = DIRECT) =>
  test.concurrent(
    name,
    async () => {
      const result = await check(app(), args);
      expect(result.verdicts, result.story).toBe(verdicts);
      for (const phrase of [words].flat()) expect(result.story).toContain(phrase);
      expect(JSON.stringify(result)).not.toMatch(/pdesk_(key|whsec)_/);
    },
    CHECK_MS,
  );

/** A stopped trial whose builder left a key, and jobs with every kind of damage, ordered and not. */
export async function usedTrial() {
  await using sandbox = await serve(["--docs-mode", "html"]);
  const builder = await install(sandbox.url);
  for (const digit of "0123456789") {
    const job = await builder.openJob({ vehicle: { vin: `JTNK4RBE0K300001${digit}` } });
    if (digit % 3 === 0) await builder.order(job);
  }
  return { log: sandbox.log, key: builder.key };
}
