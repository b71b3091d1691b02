import { expect, test } from "bun:test";
import { readOne, readRun, T0, turns } from "./support/transcripts.ts";

const says = (role, text) => ({
  type: role,
  message: { role, content: [{ type: "text", text }] },
  session_id: "s",
});
const call = (call_id, name, args, result) => [
  { type: "tool_call", subtype: "started", call_id, tool_call: { [name]: { args } }, timestamp_ms: T0 },
  {
    type: "tool_call",
    subtype: "completed",
    call_id,
    tool_call: { [name]: { result } },
    timestamp_ms: T0 + 2000,
  },
];
const usage = { inputTokens: 100, outputTokens: 50, cacheReadTokens: 800, cacheWriteTokens: 50 };
const RESULT = {
  ...{ type: "result", subtype: "success", is_error: false, duration_ms: 9000, duration_api_ms: 9000 },
  ...{ result: "Looking.Done.", session_id: "s", request_id: "r", usage },
};
const WORK = [
  { type: "system", subtype: "init", apiKeySource: "env", session_id: "s", model: "Auto" },
  says("user", "Build it."),
  says("assistant", "Looking."),
  call("1", "shellToolCall", { command: "npm test" }, { failure: { exitCode: 1, stdout: "a", stderr: "b" } }),
  call("2", "shellToolCall", { command: "npm start" }, { success: { exitCode: 0 }, isBackground: true }),
  call("3", "shellToolCall", { command: "rm -r ." }, { rejected: { reason: "" } }),
  call("4", "editToolCall", { path: "a.js" }, { success: {} }),
  call("5", "mcpToolCall", { toolName: "get_doc" }, { error: { error: "No." } }),
  says("assistant", "Done."),
].flat();
const SAVED = [
  { role: "user", message: { content: [{ type: "text", text: "Build it." }] } },
  {
    role: "assistant",
    message: { content: [{ type: "tool_use", name: "Shell", input: { command: "npm test" } }] },
  },
  { role: "assistant", message: { content: [{ type: "text", text: "Done." }] } },
  { type: "turn_ended", status: "success" },
];

test.each([
  ["alone", { run: [...WORK, RESULT] }],
  ["beside the saved session", { "s.jsonl": SAVED, run: [...WORK, RESULT] }],
])("what Cursor prints is not taken for Claude Code's, %s", async (_, files) => {
  const run = await readRun(files);
  expect(run.files.at(-1)).toMatchObject({ agent: "Cursor", models: ["Auto"] });
  expect(run).toMatchObject({
    ...{ tokens: turns(1), costUsd: null, warnings: [], lastMessages: ["Done."] },
    calls: [
      { kind: "shell", input: "npm test", output: "a\nb", result: "failed", exitCode: 1, span: [0, 2] },
      { kind: "shell", background: true, result: "unknown" },
      { kind: "shell", result: "refused" },
      { kind: "edit", input: "a.js", result: "ok" },
      { kind: "mcp", result: "failed" },
    ],
  });
});

test("what a file of Cursor's lacks is unknown", async () => {
  expect((await readOne([...WORK, { ...RESULT, usage: undefined }])).tokens).toBeNull();
  expect(await readOne(WORK)).toMatchObject({ tokens: null, cutOff: true });
  expect(await readOne([RESULT])).toMatchObject({ tokens: turns(1), callsKnown: false });
  expect(await readOne(SAVED)).toMatchObject({
    ...{ tokens: null, callsKnown: false, lastMessages: ["Done."] },
    calls: [{ kind: "shell", input: "npm test", result: "unknown" }],
  });
});
