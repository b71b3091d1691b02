import { basename, dirname } from "node:path";
import { asObject, asText, type JsonObject } from "../../../system/json.ts";
import type { Place, ToolCall } from "../../formats/transcript.ts";
import type { Outcome } from "../call-book.ts";
import { amount, type Counts, countsWithCacheInInput, totalOf } from "../counts.ts";
import type { Format, Reading, RowReader } from "../reading.ts";
import { describeRequest } from "../tools.ts";
import { asTime, objectsIn, textOf } from "../values.ts";
import { geminiError, geminiOutcome } from "./outcome.ts";

export const geminiSession: Format = {
  name: "gemini-session",
  agent: "Gemini CLI",
  ledger: "gemini-session",
  recognises: ({ value }) =>
    ("sessionId" in value && "projectHash" in value) ||
    ("id" in value && (value.type === "gemini" || (value.type === "user" && "content" in value))),
  reader: sessionReader,
};

export function geminiCounts(tokens: JsonObject): Counts {
  return countsWithCacheInInput({
    input: amount(tokens.prompt ?? tokens.input) + amount(tokens.tool),
    cacheRead: tokens.cached,
    output: amount(tokens.candidates ?? tokens.output) + amount(tokens.thoughts),
  });
}

function outcomeOf(kind: ToolCall["kind"], call: JsonObject): Outcome | undefined {
  const response = asObject(asObject(objectsIn(call.result)[0]?.functionResponse).response);
  const error = asText(response.error);
  if (call.status === "cancelled") {
    const { output, result } = geminiError(error ?? "");
    return { output, result: result === "refused" ? result : "interrupted" };
  }
  if (call.status === "error") return geminiError(error ?? textOf(call.resultDisplay));
  if (call.status !== "success") return undefined;
  return geminiOutcome(kind, textOf(response.output ?? call.result), displayText(call.resultDisplay));
}

/** A terminal's output is stored as lines of styled runs. */
function displayText(display: unknown): string {
  if (!Array.isArray(display)) return textOf(display);
  return display
    .map((line) =>
      objectsIn(line)
        .map(({ text }) => text)
        .join(""),
    )
    .join("\n");
}

function sessionReader(reading: Reading): RowReader {
  const seen = new Set<string>();
  const unmetered = new Map<string, Place>();
  let unfinished: string | undefined;
  let latest: string | undefined;
  let before: number | null = null;

  function toolCall(call: JsonObject, turn: string, place: Place, notBefore: number | null): void {
    const id = String(call.id);
    const at = asTime(call.timestamp);
    const isMcp = / MCP Server\)$/.test(textOf(call.displayName));
    const request = describeRequest(String(call.name), call.args, isMcp ? "mcp" : "other");
    const outcome = outcomeOf(request.kind, call);
    reading.calls.open(id, { ...request, place, startedAt: outcome ? notBefore : at, turn, scope: turn });
    if (outcome) reading.calls.settle(id, { ...outcome, endedAt: outcome.background ? null : at });
    if (asText(call.agentId)) reading.spawned.set(String(call.agentId), place);
    reading.sawWork(at);
  }

  function message(row: JsonObject, place: Place): void {
    const id = String(row.id);
    const at = asTime(row.timestamp);
    const text = textOf(row.content);
    if (row.type !== "user" && row.type !== "gemini" && !row.tokens) return;
    if (!seen.has(id)) [latest, before] = [id, reading.endedAt];
    seen.add(id);
    if (row.type === "user") {
      // Over ACP, a rejected call stays "scheduled" and only the reply to the model tells.
      for (const { functionResponse } of objectsIn(row.content)) {
        const error = asText(asObject(asObject(functionResponse).response).error);
        if (error)
          reading.calls.settle(String(asObject(functionResponse).id), { ...geminiError(error), endedAt: at });
      }
      if (text === "" || /^(?:<session_context>|\/\w+(?:\s|$))/.test(text) || reading.isSubagent) return;
      reading.sawPrompt(id, at);
      if (id !== latest) return;
      unfinished = "the last message has no reply";
      reading.messages.turnEnded();
      return;
    }
    reading.sawModel(row.model);
    reading.sawWork(at);
    const counts = geminiCounts(asObject(row.tokens));
    if (totalOf(counts) > 0) reading.setTurn(id, { counts, at });
    else if (text !== "" && row.model) unmetered.set(id, place);
    const calls = objectsIn(row.toolCalls);
    // Older versions write a reply that has no words only once its calls have ended.
    for (const call of calls) toolCall(call, id, place, text === "" ? before : at);
    if (id !== latest) return;
    unfinished = calls.length > 0 || text === "" ? "the last turn does not end" : undefined;
    reading.messages.said(text);
  }

  return {
    row({ value: row, place }) {
      if ("projectHash" in row) {
        reading.session = asText(row.sessionId) ?? null;
        reading.isSubagent = row.kind === "subagent";
        reading.holds.add(String(row.sessionId));
        // Only its folder names a subagent's parent.
        if (reading.isSubagent) reading.links.add(basename(dirname(place.file)));
      }
      // A rewind or a new history drops messages, but their tokens were spent and their calls were made.
      for (const each of "$set" in row ? objectsIn(asObject(row.$set).messages) : [row]) message(each, place);
    },
    end(last) {
      if (unfinished && !reading.isSubagent) reading.endsEarly(last, unfinished);
      const bare = unmetered.entries().find(([id]) => !reading.turns.has(id));
      if (bare) reading.lacksUsage(bare[1], "a reply has no usage record");
    },
  };
}
