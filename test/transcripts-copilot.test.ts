import { expect, test } from "bun:test";
import { at, readOne, readRun, turns } from "./support/transcripts.ts";

let made = 0;
const event = (type, data, more) => ({ type, data, id: `e${++made}`, timestamp: at(made), ...more });
const usage = (n) => ({
  inputTokens: 950 * n,
  outputTokens: 50 * n,
  cacheReadTokens: 800 * n,
  cacheWriteTokens: 50 * n,
});
const reply = (content, toolRequests = [], more = {}) => [
  event("session.usage_record", { usage: usage(1) }, more),
  event("assistant.message", { content, toolRequests, model: "m" }, more),
];
const call = (toolCallId, toolName, args, ending, more) => [
  event("tool.execution_start", { toolCallId, toolName, arguments: args, ...more }),
  event("tool.execution_complete", { toolCallId, success: true, result: { content: "shown" }, ...ending }),
];
const shown = (content) => ({ result: { content } });
const shutdown = (n) => event("session.shutdown", { modelMetrics: { m: { usage: usage(n) } } });

const SAVED = [
  event("session.start", { sessionId: "s", copilotVersion: "1.2.3" }),
  event("user.message", { content: "Build it." }),
  reply("", [{}]),
  call("1", "bash", { command: "npm test" }, { shellExecution: { exitCode: 1 } }),
  call(
    "2",
    "bash",
    { command: "npm run slow" },
    shown("<command with shellId: 7 is still running after 30 seconds.>"),
  ),
  call("3", "read_bash", { shellId: "7" }, shown("late\n<shellId: 7 completed with exit code 2>")),
  call("4", "docs-get_doc", { page: "/a" }, {}, { mcpServerName: "docs" }),
  call("5", "create", { path: "a.js" }, { success: false, error: { message: "No.", code: "denied" } }),
  reply("Done."),
  reply("A subagent's words.", [], { agentId: "sub" }),
  shutdown(3),
].flat();
const PRINTED = SAVED.filter(({ type }) => !type.startsWith("session."));
const RESUMED = [...SAVED, event("user.message", { content: "More." }), ...reply("Again."), shutdown(4)];
const older = (rows) => rows.filter(({ type }) => type !== "session.usage_record");

test.each([
  ["saved", { SAVED }, turns(3)],
  ["saved and printed", { PRINTED, SAVED }, turns(3)],
  ["printed", { PRINTED }, null],
  ["saved by an older version", { run: older(SAVED) }, turns(3)],
])("a run counts once, %s", async (_, files, tokens) => {
  expect(await readRun(files)).toMatchObject({
    ...{ tokens, costUsd: null, warnings: [], lastMessages: ["Done."] },
    calls: [
      { kind: "shell", input: "npm test", result: "failed", exitCode: 1 },
      {
        kind: "shell",
        background: true,
        result: "failed",
        exitCode: 2,
        output: expect.stringContaining("late"),
      },
      { kind: "other", result: "ok" },
      { kind: "mcp", result: "ok" },
      { kind: "edit", input: "a.js", result: "refused" },
    ],
  });
});

test("totals run on through a resume, and what may be missing is a lower bound", async () => {
  expect((await readRun({ SAVED, RESUMED })).tokens).toEqual(turns(4));
  expect((await readOne(older(RESUMED))).tokens).toEqual(turns(4, true));
  expect((await readOne(SAVED.slice(0, 6))).tokens).toEqual(turns(1, true));
});
