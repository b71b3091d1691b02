import { asObject, asText, isObject, type JsonObject, parseJson } from "../../../system/json.ts";
import type { Place } from "../../formats/transcript.ts";
import { type Counts, contains, totalOf } from "../counts.ts";
import type { Format, Reading, RowReader } from "../reading.ts";
import { asNumber, asTime, digest, objectsIn, textOf } from "../values.ts";
import { updateCall } from "./calls.ts";
import { allModels, promptCounts } from "./usage.ts";

/** The JSON-RPC message in a row, bare or under any key of a wrapper, as an object or as its text. */
function messageIn(row: JsonObject): JsonObject {
  if ("jsonrpc" in row) return row;
  for (const field of Object.values(row)) {
    const inner = typeof field === "string" && field.startsWith("{") ? parseJson(field) : field;
    if (isObject(inner) && "jsonrpc" in inner) return inner;
  }
  return {};
}

export const acp: Format = {
  name: "acp",
  agent: "an ACP agent",
  ledger: "acp",
  recognises({ value }) {
    const { method, result } = messageIn(value);
    return String(method).startsWith("session/") || "stopReason" in asObject(result);
  },
  reader: acpReader,
};

function acpReader(reading: Reading): RowReader {
  const { about, calls } = reading;
  /** By request id: the call that awaits permission, and the options that deny it. */
  const asked = new Map<unknown, { call: string; denials: unknown[] }>();
  const replies: Counts[] = [];
  const costs = new Map<string | null, number>();
  let unfinished: string | undefined = "the prompt has no reply";
  let unmetered: Place | undefined;
  let afterReply: Place | undefined;
  let promptId: unknown;

  function turnEnded(reply: JsonObject, place: Place): void {
    const counts = promptCounts(reply, about.agent);
    if (totalOf(counts) === 0) unmetered ??= place;
    if (totalOf(allModels(reply, about.agent)) > 0) reading.spawned.clear();
    afterReply = undefined;
    reading.messages.turnEnded();
    reading.state({ counts, key: digest(reading.session, replies.push(counts), counts) });
    for (const { model } of objectsIn(asObject(asObject(reply._meta).quota).model_usage))
      reading.sawModel(model);
    unfinished = reply.stopReason === "end_turn" ? undefined : `the last turn stops on ${reply.stopReason}`;
    if (!unfinished) calls.leaveRunning();
  }

  function update(change: JsonObject, place: Place, at: number | null): void {
    const kind = String(change.sessionUpdate);
    const cost = asObject(change.cost);
    const spent = asNumber(cost.amount);
    if (spent !== null && cost.currency === "USD") costs.set(reading.session, spent);
    if (kind === "state_update" && change.stopReason) turnEnded(change, place);
    if (!/^(?:tool_call|agent_)/.test(kind)) return;
    reading.sawWork(at);
    if (!asObject(asObject(change._meta).claudeCode).parentToolUseId) {
      if (kind === "tool_call") reading.messages.messageEnded();
      else if (kind === "agent_message_chunk")
        reading.messages.saidPiece(textOf(change.content), change.messageId);
    }
    if (kind !== "tool_call_update") afterReply ??= place;
    if (kind === "tool_call" || kind === "tool_call_update") updateCall(reading, change, place, at);
  }

  function response(id: unknown, result: JsonObject, place: Place, at: number | null): void {
    const agent = asObject(result.agentInfo);
    about.agent = asText(agent.name) ?? about.agent;
    about.version ??= asText(agent.version) ?? null;
    const permission = "outcome" in result ? asked.get(id) : undefined;
    const choice = asObject(result.outcome);
    if (permission && (choice.outcome === "cancelled" || permission.denials.includes(choice.optionId))) {
      calls.answer(permission.call, { result: "refused", endedAt: at });
    }
    if (!result.stopReason) return;
    reading.sawWork(at);
    turnEnded(result, place);
  }

  return {
    row({ value: row, place }) {
      const message = messageIn(row);
      const params = asObject(message.params);
      const at = asTime(row.timestamp ?? row.ts ?? row.time);
      const session = asText(params.sessionId);
      if (session) reading.links.add(session);
      reading.session = session ?? reading.session;
      if (message.method === "session/update") update(asObject(params.update), place, at);
      else if (message.method === "session/prompt") {
        reading.sawPrompt(digest(session, message.id, params.prompt), at);
        reading.messages.turnEnded();
        [promptId, unfinished] = [message.id, "the prompt has no reply"];
      } else if (message.method === "session/request_permission") {
        const call = asObject(params.toolCall);
        const denials = objectsIn(params.options).filter(({ kind }) => String(kind).startsWith("reject"));
        updateCall(reading, call, place, at);
        asked.set(message.id, {
          call: String(call.toolCallId),
          denials: denials.map(({ optionId }) => optionId),
        });
      } else if (message.error && message.id === promptId && unfinished)
        unfinished = "the prompt ends on an error";
      else response(message.id, asObject(message.result), place, at);
    },
    end(last) {
      if (unfinished) reading.endsEarly(last, unfinished);
      else if (afterReply) reading.lacksUsage(afterReply, "the agent went on after its last usage record");
      if (unmetered) reading.lacksUsage(unmetered, "a turn has no usage record");
      if (costs.size > 0) reading.costUsd = costs.values().reduce((all, each) => all + each, 0);
      const onlyRises =
        replies.length > 1 && replies.every((each, index) => contains(each, replies[index - 1] ?? each));
      if (onlyRises && !/claude|gemini/i.test(about.agent)) {
        reading.notes.add(
          "Usage rises with every prompt. It was added up, which is too much if this agent reports a running total.",
        );
      }
    },
  };
}
