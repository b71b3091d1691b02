import { asObject, asText, isObject, type JsonObject } from "../../../system/json.ts";
import type { Format, Reading, RowReader } from "../reading.ts";
import { asTime, digest, textOf } from "../values.ts";
import { rolloutCalls } from "./rollout-calls.ts";
import { rolloutUsage } from "./usage.ts";

const ROWS: readonly unknown[] = ["session_meta", "turn_context", "response_item", "event_msg"];

export const codexRollout: Format = {
  name: "codex-rollout",
  agent: "Codex",
  ledger: "codex-rollout",
  recognises: ({ value }) => ROWS.includes(value.type) && isObject(value.payload),
  reader: rolloutReader,
};

/** The thread that started this one as a subagent. A fork that a person made has none. */
export function spawnerOf(meta: JsonObject): string | undefined {
  const spawn = asObject(asObject(asObject(meta.source).subagent).thread_spawn);
  return asText(meta.parent_thread_id ?? spawn.parent_thread_id);
}

function rolloutReader(reading: Reading): RowReader {
  const usage = rolloutUsage(reading);
  const calls = rolloutCalls(reading);
  let unfinished: string | undefined;
  let marksTurns = false;
  let lastPrompt: string | undefined;
  let turnsAtLastOutput = 0;

  function meta(payload: JsonObject): void {
    // A fork repeats its parent's header after its own.
    if (reading.session !== null) return;
    reading.session = asText(payload.id) ?? null;
    reading.parent = spawnerOf(payload) ?? asText(payload.forked_from_id) ?? null;
    reading.isSubagent = spawnerOf(payload) !== undefined || "subagent" in asObject(payload.source);
    reading.about.version = asText(payload.cli_version) ?? null;
    if (reading.session) reading.holds.add(reading.session);
  }

  function prompt(text: string, at: number | null): void {
    // Some versions write both an event and an item for one message.
    if (reading.isSubagent || lastPrompt === digest(text)) return;
    lastPrompt = digest(text);
    reading.messages.turnEnded();
    reading.sawPrompt(digest(reading.prompts?.size, text), at);
    unfinished ??= "the last message has no reply";
  }

  function event(payload: JsonObject, at: number | null): void {
    const item = asObject(payload.item);
    const type = String(payload.type);
    if (type === "token_count") usage.snapshot(asObject(payload.info), at);
    else if (type === "user_message") prompt(textOf(payload.message), at);
    else if (type === "item_completed" && item.type === "UserMessage") prompt(textOf(item.content), at);
    else if (type === "turn_aborted") unfinished = "the last turn was interrupted";
    else if (/^(?:task|turn)_started$/.test(type))
      [marksTurns, unfinished] = [true, "the last turn does not end"];
    else if (/^(?:task|turn)_complete$/.test(type)) {
      unfinished = payload.error ? "the run ends on an error" : undefined;
      reading.messages.said(asText(payload.last_agent_message) ?? "");
      reading.messages.turnEnded();
      reading.sawWork(at);
    }
  }

  return {
    row({ value: row, place }) {
      const payload = asObject(row.payload);
      const at = asTime(row.timestamp);
      reading.sawTime(at);
      if (row.type === "session_meta") meta(payload);
      else if (row.type === "turn_context") reading.sawModel(payload.model);
      else if (row.type === "token_usage_record") usage.record(payload, at);
      else if (row.type === "event_msg") {
        event(payload, at);
        if (payload.type !== "item_started") calls.event(payload, place, at);
      } else if (row.type === "response_item") {
        const type = String(payload.type);
        if (type.endsWith("_call")) calls.request(payload, place, at);
        else if (type.endsWith("_output")) calls.output(payload, place, at);
        else if (payload.role !== "assistant") return;
        if (type === "message") reading.messages.said(textOf(payload.content));
        reading.sawWork(at);
        if (type.endsWith("_output")) turnsAtLastOutput = reading.turns.size;
        lastPrompt = undefined;
        if (!marksTurns) unfinished = type === "message" ? undefined : "the last turn does not end";
      }
    },
    end(last) {
      calls.end();
      const unmetered = !marksTurns && turnsAtLastOutput > 0 && turnsAtLastOutput === reading.turns.size;
      if (unfinished) reading.endsEarly(last, unfinished);
      else if (unmetered) reading.endsEarly(last, "the last reply has no usage record");
    },
  };
}
