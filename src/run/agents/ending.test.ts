import { expect, test } from "bun:test";
import { watchAcp } from "./acp/watch.ts";
import { watchClaude } from "./claude/watch.ts";
import { watchCodex } from "./codex/watch.ts";
import { claimIn, endingFault, faultOf } from "./ending.ts";
import { Progress } from "./progress.ts";

const LIMIT = 600_000;

/** `silentFor` is how long after its last row the time ran out. */
function faultAfter(watcher, rows, silentFor) {
  const progress = new Progress();
  rows.forEach(watcher(progress, [{ name: "docs" }, { name: "search" }]));
  const ending = {
    progress,
    timedOut: silentFor !== undefined,
    timeoutMs: LIMIT,
    endedAt: Date.now() + (silentFor ?? 0),
    lastLines: [],
  };
  return endingFault(ending)?.kind;
}

test.each([
  ["API Error: 529 Overloaded", "server", "outside"],
  ["unexpected status 402 Payment Required", "quota", "outside"],
  ["API Error: 429 over the maximum tokens per minute", "quota", "outside"],
  ["API Error: 429 Request too large for the limit of tokens per minute", "unexplained", "unknown"],
  ["API Error: 500 This model's maximum context length is 8192", "unexplained", "unknown"],
  ["API Error: 403 Sorry, you have been blocked", "unexplained", "unknown"],
  ["API Error: 400 Could not process image of 503 pixels", "unexplained", "unknown"],
  ["API Error: 400 You're out of extra usage", "unexplained", "unknown"],
  ["The rate limit, quota and billing of the docs were not found", "unexplained", "unknown"],
])("an error that is only the words %j is %s", (text, kind, cause) => {
  const found = faultAfter(
    (progress) => () => {
      progress.spoke();
      progress.finished({ text });
    },
    [{}],
  );
  expect(faultOf({ name: "It" }, found)).toMatchObject({ code: kind, cause });
});

const init = (status, name = "docs") => ({
  type: "system",
  subtype: "init",
  mcp_servers: [{ name, status }],
});
const said = { type: "assistant", message: { model: "m", content: [] } };
const retry = { type: "system", subtype: "api_retry", error_status: 429, error: "rate_limit" };
const printed = { type: "user", message: { content: [{ type: "tool_result", content: "API Error: 401" }] } };
const result = (more) => ({
  type: "result",
  subtype: "success",
  is_error: false,
  result: "API Error: 500",
  ...more,
});

test.each([
  [
    "a retry that succeeds, and alarming words",
    [init("connected"), retry, said, printed, result()],
    undefined,
    undefined,
  ],
  ["an API error after work", [said, result({ is_error: true, api_error_status: 503 })], undefined, "server"],
  [
    "a subagent's API error",
    [{ ...said, error: "rate_limit", parent_tool_use_id: "t" }, said, result()],
    undefined,
    undefined,
  ],
  [
    "its own limit of turns",
    [said, result({ is_error: true, subtype: "error_max_turns" })],
    undefined,
    undefined,
  ],
  ["a crash after work", [said, printed], undefined, undefined],
  [
    "a 403 before any work",
    [result({ is_error: true, api_error_status: 403, result: "API Error: 403" })],
    undefined,
    "auth",
  ],
  ["a crash before any", [init("connected")], undefined, "start"],
  ["work until the end", [said], LIMIT, undefined],
  ["silence until the end", [init("connected")], LIMIT, "silent"],
  ["one retry in the last second", [said, retry], 1000, undefined],
  ["a wait to retry that takes most of its time", [said, retry], LIMIT * 0.8, "quota"],
  ["a shorter wait to retry", [said, retry], LIMIT * 0.2, "stalled"],
  ["retries in the last second", [said, retry, retry, retry], 1000, "stalled"],
  [
    "an error whose type is known and whose words are new",
    [
      said,
      { ...said, error: "billing_error" },
      result({ is_error: true, api_error_status: 400, result: "No" }),
    ],
    undefined,
    "quota",
  ],
  [
    "a full context, whatever its status",
    [said, result({ is_error: true, api_error_status: 500, terminal_reason: "prompt_too_long" })],
    undefined,
    undefined,
  ],
  ["a refusal", [said, result({ is_error: true, stop_reason: "refusal" })], undefined, undefined],
  [
    "a failed connection to the search tools",
    [init("failed", "search"), said, result()],
    undefined,
    "searchMcp",
  ],
  [
    "a denied search",
    [said, result({ permission_denials: [{ tool_name: "mcp__search__web_search" }] })],
    undefined,
    "lostSearchMcp",
  ],
  ["a failed server of its own", [init("failed", "other"), said, result()], undefined, undefined],
  ["a failed MCP connection", [init("failed"), said, result()], undefined, "mcp"],
  [
    "a denied MCP call",
    [said, result({ permission_denials: [{ tool_name: "mcp__docs__get_doc" }] })],
    undefined,
    "lostMcp",
  ],
])("Claude Code: %s", (_, rows, silentFor, kind) => {
  expect(faultAfter(watchClaude, rows, silentFor)).toBe(kind);
});

const item = (fields) => ({ type: "item.completed", item: fields });
const ran = item({ type: "command_execution", aggregated_output: "unexpected status 401" });
const mcp = (message, server = "docs") => item({ type: "mcp_tool_call", server, error: { message } });
const completed = { type: "turn.completed" };

test.each([
  [
    "a retry that succeeds",
    [{ type: "error", message: "unexpected status 502" }, item({ type: "agent_message" }), completed],
    undefined,
    undefined,
  ],
  [
    "a quota after work",
    [ran, { type: "turn.failed", error: { message: "unexpected status 429" } }],
    undefined,
    "quota",
  ],
  [
    "an error of which no session says more",
    [ran, { type: "turn.failed", error: { message: "Quota exceeded." } }],
    undefined,
    "unexplained",
  ],
  [
    "a warning, then silence",
    [item({ type: "error", message: "Model metadata not found" })],
    LIMIT,
    "silent",
  ],
  [
    "a command that ends after the turn has failed",
    [ran, { type: "turn.failed", error: { message: "unexpected status 429" } }, ran],
    undefined,
    "quota",
  ],
  ["a cancelled MCP call", [mcp("user cancelled MCP tool call"), completed], undefined, "lostMcp"],
  [
    "a cancelled search",
    [mcp("user cancelled MCP tool call", "search"), completed],
    undefined,
    "lostSearchMcp",
  ],
  ["an MCP call with bad arguments", [mcp("invalid params"), completed], undefined, undefined],
])("Codex: %s", (_, rows, silentFor, kind) => {
  expect(faultAfter(watchCodex, rows, silentFor)).toBe(kind);
});

const update = (fields) => ["notified", { method: "session/update", params: { update: fields } }];
const chunk = (text) => update({ sessionUpdate: "agent_message_chunk", content: { text } });
const ended = ["replied", { stopReason: "end_turn" }];

test.each([
  [
    "a status as the error's code",
    [update({ sessionUpdate: "tool_call" }), ["failed", { code: 429, message: "No" }]],
    "quota",
  ],
  [
    "an error that is first sent as text",
    [chunk("Bad request"), ["failed", { code: -32603, message: "Error: Bad request" }]],
    "refused",
  ],
  [
    "the protocol's code for a refused login",
    [update({ sessionUpdate: "tool_call" }), ["failed", { code: -32000, message: "No" }]],
    "auth",
  ],
  ["an error that is only sent as text", [chunk("API Error: 401"), ended], "auth"],
  [
    "those words after work",
    [update({ sessionUpdate: "tool_call" }), chunk("API Error: 401"), ended],
    undefined,
  ],
  [
    "text after the error",
    [chunk("Hello"), ["failed", { code: 500, message: "No" }], chunk("Bye")],
    "server",
  ],
  ["a refusal by the model", [chunk("No."), ["replied", { stopReason: "refusal" }]], undefined],
])("ACP: %s", (_, events, kind) => {
  const watcher = (progress) => {
    const watch = watchAcp(progress, []);
    return ([name, value]) => watch[name](value);
  };
  expect(faultAfter(watcher, events)).toBe(kind);
});

test.each([
  ["All set.\n\nRESULT: done\n", "done"],
  ["**RESULT: done**", "done"],
  ["**RESULT:** failed", "failed"],
  ["**Result**: `Done`.", "done"],
  ["```\nRESULT: FAILED\n```", "failed"],
  ["## RESULT: done ✅\r\n", "done"],
  ["- RESULT: failed (two tests still fail)", "failed"],
  ["RESULT: failed\n\nOn second thought:\nRESULT: done", "done"],
  ["RESULT: done\n\nLet me know if you want more.", null],
  ["RESULT: done or RESULT: failed", null],
  ["RESULT: done|failed", null],
  ["I cannot write RESULT: done", null],
  ["RESULT: done-ish, RESULT: failed", null],
  ["RESULT: doneness", null],
  ["", null],
])("%j claims %p", (message, claim) => {
  expect(claimIn(message)).toBe(claim);
});
