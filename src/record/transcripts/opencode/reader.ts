import { asObject, asText, isObject, type JsonObject } from "../../../system/json.ts";
import type { Place, ToolCall } from "../../formats/transcript.ts";
import { byExitCode, type Outcome } from "../call-book.ts";
import { amount, counts } from "../counts.ts";
import type { Format, Reading, RowReader } from "../reading.ts";
import { describeRequest } from "../tools.ts";
import { asNumber, asTime, objectsIn, textOf } from "../values.ts";

const NEVER_RAN =
  /^(?:The user (?:rejected permission|has specified a rule)|The \S+ tool was called with invalid arguments|You must read)/;

export function isOpencodeEvent(row: JsonObject): boolean {
  return typeof row.sessionID === "string" && (isObject(row.part) || row.type === "error");
}

/** What `opencode run --format json` prints and what `opencode export` writes. Both are made of the same parts. */
export const opencode: Format = {
  name: "opencode",
  agent: "opencode",
  ledger: "opencode",
  recognises: ({ value }) =>
    isOpencodeEvent(value) || (Array.isArray(value.parts) && "sessionID" in asObject(value.info)),
  reader: partsReader,
};

function outcomeOf(kind: ToolCall["kind"], tool: string, state: JsonObject): Outcome | undefined {
  const { exit, truncated, interrupted } = asObject(state.metadata);
  if (state.status === "error") {
    const output = textOf(state.error);
    if (interrupted === true || output === "Tool execution aborted") return { output, result: "interrupted" };
    return { output, result: NEVER_RAN.test(output.slice(0, 200)) ? "refused" : "failed" };
  }
  if (state.status !== "completed") return undefined;
  const shown = { output: textOf(state.output), cutShort: truncated === true };
  // A call of a tool that does not exist is recorded as a call of this one.
  if (kind !== "shell") return { ...shown, result: tool === "invalid" ? "refused" : "ok" };
  if (typeof exit === "number") return { ...shown, ...byExitCode(exit) };
  return exit === null ? { ...shown, result: "interrupted" } : shown;
}

function partsReader(reading: Reading): RowReader {
  const { calls, messages } = reading;
  let unfinished: string | undefined;

  function toolCall(part: JsonObject, place: Place): void {
    const [id, tool, state] = [String(part.callID), String(part.tool), asObject(part.state)];
    const { start, end } = asObject(state.time);
    // Only the underscore after a server's name marks its tools.
    const request = describeRequest(tool, state.input, /^(?!plan_).+_/.test(tool) ? "mcp" : "other");
    const outcome = outcomeOf(request.kind, tool, state);
    calls.open(id, { ...request, place, startedAt: asTime(start), scope: String(part.id) });
    if (outcome) calls.settle(id, { ...outcome, endedAt: asTime(end) });
    reading.sawWork(asTime(end ?? start));
    const subagent = tool === "task" && asText(asObject(state.metadata).sessionId);
    if (subagent) reading.spawned.set(subagent, place);
  }

  function stepEnd(part: JsonObject, at: number | null): void {
    const { input, output, reasoning, total, cache } = asObject(part.tokens);
    const { read, write } = asObject(cache);
    // Older versions count reasoning in the output as well, which their total shows.
    const isApart = amount(total) !== amount(input) + amount(output) + amount(read) + amount(write);
    const whole = asNumber(output) === null ? null : amount(output) + (isApart ? amount(reasoning) : 0);
    const key = String(part.id);
    const spent = counts({ input, output: whole, cacheRead: read, cacheWrite: write });
    reading.setTurn(key, { counts: spent, at, bySubagent: reading.isSubagent });
    // Zero is also what it writes for a model whose price it does not know.
    reading.state({ key, counts: spent, turns: [key], costUsd: asNumber(part.cost) || null });
    calls.chargeTo(key);
    unfinished = part.reason === "tool-calls" ? "the last turn does not end" : undefined;
    if (!unfinished) messages.turnEnded();
  }

  function reply(part: JsonObject, place: Place, at: number | null): void {
    reading.sawWork(at);
    if (part.type === "tool") toolCall(part, place);
    else if (part.type === "text") messages.said(textOf(part.text));
    else if (part.type === "step-start") unfinished = "the last turn does not end";
    else if (part.type === "step-finish") stepEnd(part, at);
  }

  function message(info: JsonObject, parts: JsonObject[], place: Place): void {
    const { created, completed = created } = asObject(info.time);
    if (info.role === "assistant") {
      reading.sawModel(info.modelID);
      for (const part of parts) reply(part, place, asTime(completed));
      if (info.error) unfinished = "the run ends on an error";
    } else if (parts.some(({ type, synthetic }) => type === "text" && !synthetic)) {
      if (!reading.isSubagent) reading.sawPrompt(String(info.id), asTime(created));
      unfinished = "the last message has no reply";
    }
  }

  return {
    row({ value: row, place, owner }) {
      const info = asObject(row.info);
      const session = asText(row.sessionID ?? info.sessionID);
      if (session === undefined) return;
      const { parentID, version } = asObject(owner?.info);
      reading.session = session;
      reading.holds.add(session);
      reading.isSubagent ||= parentID !== undefined;
      reading.about.version ??= asText(version) ?? null;
      if (row.type === "error") unfinished = "the run ends on an error";
      else if (isObject(row.part)) reply(row.part, place, asTime(row.timestamp));
      else message(info, objectsIn(row.parts), place);
    },
    end(last) {
      if (unfinished) reading.endsEarly(last, unfinished);
    },
  };
}
