import { expect, test } from "bun:test";
import { watchAcp } from "./acp/watch.ts";
import { watchClaude } from "./claude/watch.ts";
import { watchCodex } from "./codex/watch.ts";
import { endingFault } from "./ending.ts";
import { kindOf } from "./faults.ts";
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
  ["API Error: 529 Overloaded", "server"],
  ["unexpected status 402 Payment Required", "quota"],
  ["API Error: 400 Your credit balance is too low", "quota"],
  ["You've hit your weekly limit · resets 9am", "quota"],
  ["API Error: 429 over the maximum tokens per minute", "quota"],
  ["Not logged in · Please run /login", "auth"],
  ["Your refresh token was already used", "auth"],
  ["stream disconnected before completion", "connection"],
  ["The model `x` does not exist", "model"],
  ["Prompt is too long", undefined],
  ["API Error: 500 This model's maximum context length is 8192", undefined],
  ["API Error: 400 Could not process image of 503 pixels", undefined],
])("%s is %p", (text, kind) => {
  expect(kindOf(text)).toBe(kind);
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
  ["a crash before any", [init("connected")], undefined, "start"],
  ["work until the end", [said], LIMIT, undefined],
  ["silence until the end", [init("connected")], LIMIT, "silent"],
  ["one retry in the last second", [said, retry], 1000, undefined],
  ["a long wait to retry", [said, retry], LIMIT / 2, "quota"],
  ["retries until the end", [said, retry, retry, retry], 1000, "quota"],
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
    "searchMcp",
  ],
  ["a failed server of its own", [init("failed", "other"), said, result()], undefined, undefined],
  ["a failed MCP connection", [init("failed"), said, result()], undefined, "mcp"],
  [
    "a denied MCP call",
    [said, result({ permission_denials: [{ tool_name: "mcp__docs__get_doc" }] })],
    undefined,
    "mcp",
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
    [ran, { type: "turn.failed", error: { message: "Quota exceeded." } }],
    undefined,
    "quota",
  ],
  [
    "a full context",
    [ran, { type: "turn.failed", error: { message: "ran out of room in the context window" } }],
    undefined,
    undefined,
  ],
  [
    "a warning, then silence",
    [item({ type: "error", message: "Model metadata not found" })],
    LIMIT,
    "silent",
  ],
  [
    "a command that ends after the turn has failed",
    [ran, { type: "turn.failed", error: { message: "Quota exceeded." } }, ran],
    undefined,
    "quota",
  ],
  ["a cancelled MCP call", [mcp("user cancelled MCP tool call"), completed], undefined, "mcp"],
  ["a cancelled search", [mcp("user cancelled MCP tool call", "search"), completed], undefined, "searchMcp"],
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
