import { expect, test } from "bun:test";
import { among, jsonl, rows } from "./support/attempts.ts";

const ROWS = rows("x", { 7: "PVF", é: "PP" }, (_, at) => ({ tokens: 100 + at }));
const TEXT = jsonl(ROWS);
const read = (content) => among({ "a.jsonl": content }, "report", "a.jsonl", "--json");
const changed = (change) => jsonl(ROWS.map((row, at) => ({ ...row, ...change(row, at) })));
const reference = (await read(TEXT)).json().arms;

test.each([
  ["a byte order mark and CRLF", `\ufeff${TEXT.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
  ["blank lines and no last line end", `\n${TEXT.replaceAll("\n", "\n \n").trimEnd()}`],
  ["a JSON array", JSON.stringify(ROWS, null, 2)],
  ["rows in another order", jsonl(ROWS.toReversed())],
  ["statuses in capitals", changed(({ status }) => ({ status: status.toUpperCase() }))],
  ["a number as some rows' id", changed((_, at) => (at === 0 ? { task: 7 } : {}))],
  [
    "another spelling of an accent",
    changed(({ task }, at) => (at === 3 ? { task: task.normalize("NFD") } : {})),
  ],
  ["numbers as text", changed(({ attempt, tokens }) => ({ attempt: `${attempt}`, tokens: `${tokens}` }))],
  ["nulls and unknown keys", changed(() => ({ reason: null, checks: null, colour: "red" }))],
])("%s changes nothing", async (_, content) => {
  expect((await read(content)).json()).toMatchObject({ arms: reference, warnings: [] });
});

test.each([
  ["the file joined to itself", TEXT + TEXT, "5 rows that an earlier row repeats"],
  ["a last line cut short", `${TEXT}{"task":"a","checks":[{"name":"}"}`, "line 6: it is cut off"],
])("%s changes nothing, and gets a warning", async (_, content, warning) => {
  expect((await read(content)).json()).toMatchObject({
    arms: reference,
    warnings: [expect.stringContaining(warning)],
  });
});

test("a confined agent's own scratch files, which 0.1.0 stored as contamination, cost it no pass", async () => {
  const attempts = [
    ["bubblewrap", "/tmp/pdesk-docs/quickstart.html"],
    ["bubblewrap", "/scratch/pdesk-a1B2c3/cookies.txt"],
    ["bubblewrap", "/opt/shop/api/server.js"],
    ["none", "/tmp/pdesk-a1B2c3/workspace"],
  ].map(([confinement, path], attempt) => ({
    ...{ task: "a", attempt, status: "pass", confinement },
    contamination: [`Reached outside the workspace: ${path}`],
  }));
  expect((await read(jsonl(attempts))).json().arms).toMatchObject([{ passes: 2, undetermined: 2 }]);
});

test("rows with a reward pass only with the whole of it", async () => {
  const rewards = [1, 0.9999999, 0.5, 0, true].map((reward, trial) => ({ task_id: 3, trial, reward }));
  const { arms, warnings } = (await read(jsonl(rewards))).json();
  expect(arms).toMatchObject([{ name: "a", scored: 5, passes: 3 }]);
  expect(warnings).toEqual([expect.stringContaining("counts as a fail, in 1 row")]);
});

test.each([
  [`{"task":"a"\n${TEXT}`, "line 1: it is not valid JSON"],
  [`${TEXT}{"task":"a",}`, "line 6: it is not valid JSON"],
  [changed((_, at) => (at === 2 ? { status: "ok" } : {})), 'line 3: "status" is "ok"'],
  [changed(() => ({ tokens: "1,234" })), 'line 1: "tokens" is "1,234"'],
  [changed(() => ({ tokens: -1 })), 'line 1: "tokens" is -1'],
  [changed(() => ({ task: " " })), 'line 1: it has no "task"'],
  [changed(() => ({ format: 2 })), "newer pdesk"],
  [JSON.stringify([ROWS[0], 5]), "item 2: it is not a JSON object"],
  ['{"task_id":1,"trial":0,"reward":80}', '"reward" is 80'],
  ['{"task_id":1,"trial":0,"reward":null}', 'it has no "reward"'],
  [
    TEXT + jsonl({ ...ROWS[0], status: "fail" }),
    'line 6: attempt 1 of task "7" already has a different result, at a.jsonl, line 1',
  ],
  ["\n", "holds no attempts"],
])("bad input %# is exit 2 and says where", async (content, message) => {
  expect(await read(content)).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

test("a path that holds no results is exit 2", async () => {
  for (const path of ["missing", "."])
    expect(await among({}, "report", path)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("pdesk run --out"),
    });
});
