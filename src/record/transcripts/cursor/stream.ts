import { asObject, asText, isObject, type JsonObject, parseJson } from "../../../system/json.ts";
import type { ToolCall } from "../../formats/transcript.ts";
import { byExitCode, type Outcome } from "../call-book.ts";
import { claudeStream } from "../claude/reader.ts";
import { counts } from "../counts.ts";
import { jsonOf } from "../limits.ts";
import { type Format, NO_RESULT, type Reading, type RowReader } from "../reading.ts";
import { describeRequest, type Request } from "../tools.ts";
import { asNumber, asTime, digest, textOf } from "../values.ts";

const NO_CALLS = "This output has no tool calls. `--output-format stream-json` has them.";

/** What Cursor's CLI prints as `stream-json` or `json`. It is laid out like Claude Code's, with fewer keys. */
export const cursorStream: Format = {
  name: "cursor-stream",
  agent: "Cursor",
  ledger: "cursor-stream",
  resembles: claudeStream,
  recognises: ({ value }) =>
    (value.type === "tool_call" && isObject(value.tool_call)) ||
    (value.subtype === "init" && "apiKeySource" in value && !("tools" in value)) ||
    (value.type === "result" && "duration_api_ms" in value && !("num_turns" in value)),
  reader: streamReader,
};

/** A call is an object with one key that names its tool, such as `shellToolCall`. */
function callIn(row: JsonObject): { request: Request; result: JsonObject } {
  const [key = "", body] =
    Object.entries(asObject(row.tool_call)).find(([name]) => /ToolCall$|^function$/.test(name)) ?? [];
  const { name, args, arguments: text, result } = asObject(body);
  const tool = key === "function" ? String(name) : key.replace(/ToolCall$/, "");
  return { request: describeRequest(tool, args ?? parseJson(textOf(text))), result: asObject(result) };
}

function outcomeOf(kind: ToolCall["kind"], result: JsonObject): Outcome {
  const [ending, body] = Object.entries(result).find(([, value]) => isObject(value)) ?? [];
  if (ending === undefined) return {};
  const { exitCode, stdout, stderr, interleavedOutput, aborted, content, exceededLimit } = asObject(body);
  const printed = asText(interleavedOutput) ?? textOf([stdout, stderr]);
  const output = kind === "shell" && exitCode !== undefined ? printed : (asText(content) ?? jsonOf(body));
  if (ending === "rejected" || ending === "permissionDenied") return { output, result: "refused" };
  if (ending === "timeout" || aborted === true) return { output, result: "interrupted" };
  if (result.isBackground === true) return { output, background: true };
  if (typeof exitCode === "number") return { output, ...byExitCode(exitCode) };
  return { output, result: ending === "success" ? "ok" : "failed", cutShort: exceededLimit === true };
}

function streamReader(reading: Reading): RowReader {
  const { calls, messages } = reading;
  let unfinished: string | undefined = NO_RESULT;
  let isStream = false;

  function result(row: JsonObject, key: string): void {
    // Unlike in Cursor's SDK, the input leaves the cache out.
    const { inputTokens: input, outputTokens: output, ...cache } = asObject(row.usage);
    const spent = counts({
      input,
      output,
      cacheRead: cache.cacheReadTokens,
      cacheWrite: cache.cacheWriteTokens,
    });
    reading.state({ counts: spent, key });
    const duration = asNumber(row.duration_ms);
    if (duration) reading.durations.set(key, duration);
    unfinished = row.is_error === true ? "the run ends on an error" : undefined;
    if (!isStream) {
      // It is every message run together, so it serves only where they are not given one by one.
      messages.said(textOf(row.result));
      reading.hidesCalls = NO_CALLS;
    }
    messages.turnEnded();
  }

  return {
    row({ value: row, place }) {
      const at = asTime(row.timestamp_ms ?? row.timestamp);
      reading.session = asText(row.session_id) ?? reading.session;
      isStream ||= row.type !== "result";
      if (row.subtype === "init") {
        reading.sawModel(row.model);
        reading.sawTime(at);
        unfinished = NO_RESULT;
      } else if (row.type === "user") reading.sawPrompt(digest(row.message, at), at);
      else reading.sawWork(at);
      if (row.type === "assistant") messages.said(textOf(asObject(row.message).content));
      else if (row.type === "result") result(row, digest(row.request_id, row.duration_ms, row.usage));
      else if (row.type === "tool_call") {
        const [id, { request, result }] = [String(row.call_id), callIn(row)];
        if (!calls.waiting(id))
          calls.open(id, { ...request, place, startedAt: at, scope: asText(row.model_call_id) });
        if (row.subtype !== "completed") return;
        const outcome = outcomeOf(request.kind, result);
        calls.settle(id, { ...outcome, endedAt: outcome.background ? null : at });
      }
    },
    end(last) {
      if (unfinished) reading.endsEarly(last, unfinished);
    },
  };
}
