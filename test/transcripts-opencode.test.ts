import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { exportSessions } from "../src/run/agents/opencode/database.ts";
import { readOne, readRun, savedFiles, T0, turns } from "./support/transcripts.ts";

const tokens = { input: 100, output: 30, reasoning: 20, total: 1000, cache: { read: 800, write: 50 } };
const step = (id, reason, parts, more) => [
  { id: `${id}-start`, type: "step-start" },
  ...parts,
  { id: `${id}-end`, type: "step-finish", reason, tokens, cost: 0.25, ...more },
];
const tool = (id, name, input, state) => ({
  ...{ id, type: "tool", tool: name, callID: `call-${id}` },
  state: { status: "completed", input, output: "shown", time: { start: T0, end: T0 + 2000 }, ...state },
});
const last = (id, more) =>
  step(id, "stop", [{ id: `${id}-text`, type: "text", text: `Said in ${id}.` }], more);
const printed = (steps) =>
  steps.flat().map((part) => ({ type: part.type, timestamp: T0, sessionID: "main", part }));
const exported = (sessionID, steps, parentID) => ({
  info: { id: sessionID, parentID, version: "1.2.3" },
  messages: steps.map((parts) => ({ info: { role: "assistant", sessionID, modelID: "m" }, parts })),
});

const WORK = [
  step("a", "tool-calls", [
    tool("1", "bash", { command: "npm test" }, { metadata: { exit: 1 } }),
    tool("2", "bash", { command: "sleep 999" }, { metadata: { exit: null } }),
    tool("3", "docs_get_doc", { page: "/a" }, { metadata: { truncated: true } }),
    tool("4", "apply_patch", { patchText: "*** Begin Patch\n*** Add File: a.js\n+1" }),
    tool(
      "5",
      "read",
      { filePath: "/b" },
      { status: "error", error: "The user rejected permission to use it." },
    ),
  ]),
  last("b"),
];

test.each([
  ["printed", { run: printed(WORK) }],
  ["exported", { run: `Exporting session: main\n${JSON.stringify(exported("main", WORK), null, 2)}` }],
  ["given both ways", { one: printed(WORK), other: exported("main", WORK) }],
])("a run counts once, %s", async (_, files) => {
  expect(await readRun(files)).toMatchObject({
    ...{ tokens: turns(2), costUsd: 0.5, warnings: [], lastMessages: ["Said in b."] },
    calls: [
      { kind: "shell", input: "npm test", result: "failed", exitCode: 1, span: [0, 2], spent: 1000 },
      { kind: "shell", result: "interrupted" },
      { kind: "mcp", result: "ok", cutShort: true },
      { kind: "edit", input: "a.js" },
      { kind: "look", result: "refused" },
    ],
  });
});

test("without its subagent's session, a run is a lower bound", async () => {
  const main = printed([
    step("a", "tool-calls", [tool("1", "task", {}, { metadata: { sessionId: "sub" } })]),
    last("b"),
  ]);
  expect((await readOne(main)).tokens).toEqual(turns(2, true));
  expect(await readRun({ main, sub: exported("sub", [last("c")], "main") })).toMatchObject({
    ...{ tokens: turns(3), costUsd: 0.75, warnings: [], lastMessages: ["Said in b."] },
  });
});

test("a cost of zero is unknown, reasoning counts once, and a run that stops early says so", async () => {
  const older = { cost: 0, tokens: { ...tokens, output: 50 } };
  expect(await readOne(printed([last("a", older)]))).toMatchObject({ tokens: turns(1), costUsd: null });
  expect(await readOne(printed([WORK[0]]))).toMatchObject({ tokens: turns(1, true), cutOff: true });
});

test("a database that is damaged, or has a view for a table, gives no sessions", async () => {
  using saved = savedFiles({ "damaged.db": "not a database, but long enough to be looked at" });
  const database = new Database(join(saved.folder, "view.db"));
  database.run(`create table message (id, session_id, time_created, data); create table part (id, message_id, data);
    create view session as select 's' id, null parent_id, '1' version, 1 time_created`);
  database.close();
  for (const name of ["damaged.db", "view.db"])
    await exportSessions(join(saved.folder, name), join(saved.folder, "out"));
  expect(existsSync(join(saved.folder, "out"))).toBe(false);
});
