import { expect, test } from "bun:test";
import { join } from "node:path";
import { folder, pdesk } from "./support/pdesk.ts";
import { COUNT, COUNT_TASK, postSuite } from "./support/suite.ts";

async function check(outcomes, files) {
  const cwd = postSuite({ starter: undefined, tasks: undefined, prompt: COUNT_TASK.prompt, outcomes });
  const run = await pdesk(["check", join(cwd, "post"), folder(files), "--out", "out", "--json"], { cwd });
  expect(run.stdout, run.stderr).not.toBeEmpty();
  return { code: run.code, ...run.json() };
}

const manifest = (scripts) => ({ "package.json": JSON.stringify({ scripts }) });

test.each([
  ["a guess at how to start the app", {}, "undetermined", 3],
  ["the app's own start script", manifest({ start: "node server.js" }), "fail", 1],
])("%s that does not work", async (_, files, status, code) => {
  const outcomes = [{ title: "Answers", evidence: [{ request: "GET /parcels", text: "Oslo" }] }];
  expect(await check(outcomes, { "server.js": "throw 1", ...files })).toMatchObject({
    code,
    checks: [{ status }],
  });
});

test.each([
  ["node count.js", "pass", []],
  ["echo not ok 1 - adds; seq 30; false", "fail", [expect.stringContaining("own test failed")]],
])("a program's own test, `%s`, is run and decides nothing", async (line, status, warnings) => {
  const result = await check(COUNT_TASK.outcomes, { "count.js": COUNT, ...manifest({ test: line }) });
  expect(result).toMatchObject({ code: 0, warnings });
  expect(result.steps.at(-1)).toMatchObject({ name: "test", status });
  expect(result.steps.at(-1).observed.endsWith("It printed: not ok 1 - adds")).toBe(status === "fail");
});
