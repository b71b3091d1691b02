import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { readTranscript } from "../../src/record/transcripts/read.ts";

export const T0 = Date.UTC(2026, 0, 1);

/** The timestamp of a row written this many seconds into the run. */
export const at = (seconds) => new Date(T0 + seconds * 1000).toISOString();

export const jsonLines = (rows) =>
  rows
    .flat()
    .map((row) => `${JSON.stringify(row)}\n`)
    .join("");

/** Writes files into a new folder: an array as JSON lines, an object as one document, text and bytes as they are. */
export function savedFiles(files) {
  const folder = mkdtempSync(join(tmpdir(), "pdesk-transcripts-"));
  for (const [name, content] of Object.entries(files)) {
    const raw = typeof content === "string" || content instanceof Uint8Array;
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(
      join(folder, name),
      raw ? content : Array.isArray(content) ? jsonLines(content) : JSON.stringify(content),
    );
  }
  return { folder, [Symbol.dispose]: () => rmSync(folder, { recursive: true, force: true }) };
}

/** Reads the files in `given`, by default all of them. Each call is whole, with its times in seconds as `span`. */
export async function readRun(files, given = Object.keys(files)) {
  using saved = savedFiles(files);
  const run = await readTranscript(
    given.map((name) => join(saved.folder, name)),
    (call) => call,
  );
  const seconds = (time) => (time === null ? null : (time - T0) / 1000);
  return {
    ...run,
    warnings: run.warnings.map((warning) => warning.replaceAll(`${saved.folder}/`, "")),
    calls: run.calls.map(({ kept, spent }) => ({
      ...kept,
      spent,
      span: [kept.startedAt, kept.endedAt].map(seconds),
    })),
  };
}

export const readOne = (content) => readRun({ run: content });

/** In every builder a model turn costs 1,000 tokens: 100 input, 50 written to the cache, 800 read from it, 50 output. */
export const turns = (n, lowerBound = false) => ({
  input: 100 * n,
  cacheWrite: 50 * n,
  cacheRead: 800 * n,
  output: 50 * n,
  total: 1000 * n,
  lowerBound,
});

const claudeRow = (type, seconds, message, more) => ({
  type,
  sessionId: "s1",
  isSidechain: false,
  uuid: `${type}-${seconds}`,
  timestamp: at(seconds),
  message,
  ...more,
});
const claudeUsage = (output) => ({
  input_tokens: 100,
  cache_creation_input_tokens: 50,
  cache_read_input_tokens: 800,
  output_tokens: output,
});
const modelUsage = (n) => ({
  m: {
    inputTokens: 100 * n,
    cacheCreationInputTokens: 50 * n,
    cacheReadInputTokens: 800 * n,
    outputTokens: 50 * n,
  },
});

export const claude = {
  prompt: (seconds, content = "Build it.", more = {}) =>
    claudeRow("user", seconds, { role: "user", content }, more),
  reply: (seconds, more = {}, content = [{ type: "text", text: "Done." }], output = 50) =>
    claudeRow(
      "assistant",
      seconds,
      { id: `msg_${seconds}`, model: "m", content, usage: claudeUsage(output) },
      more,
    ),
  /** A turn of two rows, and the result a second later. */
  call: (seconds, name, input, content, isError = false, more = {}) => [
    claude.reply(seconds, more, undefined, 1),
    claude.reply(seconds, more, [{ type: "tool_use", id: `toolu_${seconds}`, name, input }]),
    claude.prompt(
      seconds + 1,
      [{ type: "tool_result", tool_use_id: `toolu_${seconds}`, content, is_error: isError }],
      more,
    ),
  ],
  result: (n, more = {}) => ({
    type: "result",
    subtype: "success",
    session_id: "s1",
    duration_ms: 9000,
    total_cost_usd: n / 100,
    modelUsage: modelUsage(n),
    ...more,
  }),
  costState: (n, startTime = T0) => ({
    type: "cost-state",
    totalCostUSD: n / 100,
    startTime,
    modelUsage: modelUsage(n),
  }),
  /** Session rows as `--output-format stream-json` prints them, before each reply's output is known. */
  streamed: (rows) =>
    rows.flat().map(({ sessionId, isSidechain, message, ...row }) => ({
      ...row,
      session_id: sessionId,
      parent_tool_use_id: isSidechain ? "toolu_0" : null,
      message: message.usage ? { ...message, usage: claudeUsage(1) } : message,
    })),
};

const codexRow = (seconds, type, payload) => ({ timestamp: at(seconds), type, payload });
const codexUsage = (n) => ({
  input_tokens: 950 * n,
  cached_input_tokens: 800 * n,
  cache_write_input_tokens: 50 * n,
  output_tokens: 50 * n,
  reasoning_output_tokens: 10 * n,
});

export const codex = {
  meta: (id, more = {}) => codexRow(0, "session_meta", { id, cli_version: "1.0.0", ...more }),
  event: (seconds, type, more = {}) => codexRow(seconds, "event_msg", { type, ...more }),
  counter: (seconds, total, last = 1) =>
    codex.event(seconds, "token_count", {
      info: { total_token_usage: codexUsage(total), last_token_usage: codexUsage(last) },
    }),
  record: (seconds, thread_id, total) =>
    codexRow(seconds, "token_usage_record", {
      thread_id,
      usage: codexUsage(1),
      thread_token_usage: codexUsage(total),
    }),
  call: (seconds, name, args, output) => [
    codexRow(seconds, "response_item", {
      type: "function_call",
      call_id: `call_${seconds}`,
      name,
      arguments: JSON.stringify(args),
    }),
    codexRow(seconds + 1, "response_item", {
      type: "function_call_output",
      call_id: `call_${seconds}`,
      output,
    }),
  ],
  reply: (seconds) => codexRow(seconds, "response_item", { type: "message", role: "assistant", content: [] }),
  /** What `codex exec --json` prints for one turn. */
  exec: (thread_id, items, total) => [
    { type: "thread.started", thread_id },
    { type: "turn.started" },
    ...items.map((item, index) => ({ type: "item.completed", item: { id: `item_${index}`, ...item } })),
    { type: "turn.completed", usage: codexUsage(total) },
  ],
  command: (command, exit_code) => ({ type: "command_execution", command, aggregated_output: "", exit_code }),
};

/** Gemini has no cache writes, so its turns have 150 input. */
export const gemini = {
  header: (sessionId = "g1", kind = "main") => ({ sessionId, projectHash: "h", kind }),
  prompt: (seconds, text = "Build it.") => ({
    id: `m${seconds}`,
    timestamp: at(seconds),
    type: "user",
    content: [{ text }],
  }),
  reply: (seconds, more = {}) => ({
    id: `m${seconds}`,
    timestamp: at(seconds),
    type: "gemini",
    content: "Done.",
    model: "m",
    tokens: { input: 950, cached: 800, output: 40, thoughts: 10, tool: 0, total: 1000 },
    ...more,
  }),
  call: (seconds, name, args, response, more = {}) =>
    gemini.reply(seconds, {
      toolCalls: [
        {
          id: `c${seconds}`,
          name,
          args,
          status: response.error ? "error" : "success",
          timestamp: at(seconds + 1),
          result: [{ functionResponse: { response } }],
          ...more,
        },
      ],
    }),
  result: (seconds, n) => ({
    type: "result",
    timestamp: at(seconds),
    status: "success",
    stats: {
      total_tokens: 1000 * n,
      input_tokens: 950 * n,
      output_tokens: 40 * n,
      cached: 800 * n,
      duration_ms: 7000,
    },
  }),
};

export const acp = {
  hello: (name) => ({
    jsonrpc: "2.0",
    id: 0,
    result: { protocolVersion: 1, agentInfo: { name, version: "1.0.0" } },
  }),
  prompt: (id) => ({ jsonrpc: "2.0", id, method: "session/prompt", params: { sessionId: "s1", prompt: [] } }),
  update: (sessionUpdate, more) => ({
    jsonrpc: "2.0",
    method: "session/update",
    params: { sessionId: "s1", update: { sessionUpdate, ...more } },
  }),
  reply: (id, more = {}) => ({
    jsonrpc: "2.0",
    id,
    result: {
      stopReason: "end_turn",
      usage: {
        inputTokens: 100,
        cachedWriteTokens: 50,
        cachedReadTokens: 800,
        outputTokens: 50,
        totalTokens: 1000,
      },
      ...more,
    },
  }),
};

export const atif = {
  document: (steps, more = {}) => ({
    schema_version: "ATIF-v1.7",
    session_id: "a1",
    agent: { name: "made-up", version: "1.0.0" },
    steps: steps.map((step, index) => ({ step_id: index + 1, ...step })),
    ...more,
  }),
  prompt: (seconds) => ({ source: "user", timestamp: at(seconds), message: "Build it." }),
  reply: (seconds, more = {}) => ({
    source: "agent",
    timestamp: at(seconds),
    message: "Done.",
    metrics: {
      prompt_tokens: 950,
      cached_tokens: 800,
      completion_tokens: 50,
      extra: { cache_creation_input_tokens: 50 },
    },
    ...more,
  }),
  call: (seconds, function_name, args, result) =>
    atif.reply(seconds, {
      tool_calls: [{ tool_call_id: "c1", function_name, arguments: args }],
      observation: { results: [{ source_call_id: "c1", ...result }] },
    }),
  totals: (n, more = {}) => ({
    final_metrics: {
      total_prompt_tokens: 950 * n,
      total_cached_tokens: 800 * n,
      total_completion_tokens: 50 * n,
      extra: { total_cache_creation_input_tokens: 50 * n },
      ...more,
    },
  }),
};
