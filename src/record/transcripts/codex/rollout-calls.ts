import { asObject, asText, type JsonObject, parseJson } from "../../../system/json.ts";
import type { Place } from "../../formats/transcript.ts";
import type { Reading } from "../reading.ts";
import { describeRequest } from "../tools.ts";
import { asTime, digest, textOf } from "../values.ts";
import { codexOutput, itemOutcome, itemRequest } from "./outcome.ts";
import { codexScripts } from "./scripts.ts";
import { execSessions } from "./sessions.ts";

export interface RolloutCalls {
  request(payload: JsonObject, place: Place, at: number | null): void;
  output(payload: JsonObject, place: Place, at: number | null): void;
  event(payload: JsonObject, place: Place, at: number | null): void;
  end(): void;
}

/** A call may appear three times: the model's request, an event when it ends, and the output for the model. */
export function rolloutCalls(reading: Reading): RolloutCalls {
  const { calls, spawned } = reading;
  const sessions = execSessions(calls);
  const scripts = codexScripts(reading, sessions);
  const requests = new Map<string, number>();
  let requestedAt: number | null = null;
  let chargedBefore: string | undefined;

  return {
    end: scripts.end,

    request(payload, place, at) {
      const id = asText(payload.call_id ?? payload.id) ?? digest(payload, at);
      if (calls.has(id) && !requests.has(id)) return;
      const name = asText(payload.name) ?? String(payload.type).replace(/_call$/, "");
      const namespace = asText(payload.namespace) ?? "";
      const tool = namespace.startsWith("mcp__") ? `${namespace.replace(/__$/, "")}__${name}` : name;
      const written = payload.arguments ?? payload.input ?? payload.action;
      const request = describeRequest(tool, parseJson(asText(written) ?? "") ?? written);
      requests.set(id, (requests.get(id) ?? 0) + 1);
      [requestedAt, chargedBefore] = [at, calls.lastCharged];
      calls.open(id, { ...request, place, startedAt: at, scope: digest(request.input) });
      scripts.requested(id, request, place, at);
      // The provider runs these itself, and no output row follows.
      if (!payload.call_id)
        calls.settle(id, { result: payload.status === "completed" ? "ok" : "unknown", endedAt: at });
    },

    output(payload, place, at) {
      const id = String(payload.call_id);
      const call = calls.waiting(id);
      if (!call) return;
      const text = textOf(asObject(payload.output).content ?? payload.output);
      scripts.answered(id, text, at);
      const read = codexOutput(text);
      const { output, cutShort } = read.outcome;
      const agent = call.tool === "spawn_agent" ? asText(asObject(parseJson(text)).agent_id) : undefined;
      if (agent) spawned.set(agent, place);
      if (call.tool === "write_stdin") {
        calls.settle(id, { ...sessions.polled(call.input, read, at), endedAt: at });
      } else if (read.session) {
        sessions.started(read.session, id);
        calls.answer(id, read.outcome);
      } else {
        // Some versions write the request only once the command has run.
        const began =
          at === null ? null : Math.floor(Math.min(call.startedAt ?? at, at - (read.wallMs ?? 0)));
        const outcome =
          call.result === "refused" || call.kind === "mcp" ? { output, cutShort } : read.outcome;
        calls.settle(id, { ...outcome, startedAt: began, endedAt: at });
      }
    },

    event(payload, place, at) {
      const item = asObject(payload.item ?? payload);
      const request = itemRequest(item);
      const id = asText(item.call_id ?? item.id);
      // A search that the provider ran has a request of its own, with another id. An extension's has none.
      if (!request || !id || (request.kind === "fetch" && item.type !== "Extension")) return;
      const outcome = { ...itemOutcome(item), endedAt: at };
      if (calls.has(id)) {
        const { output, cutShort, ...ending } = outcome;
        const shown = calls.waiting(id)?.output === null ? outcome : ending;
        calls.amend(id, request.kind === "mcp" ? { ...shown, kind: "mcp" } : shown);
      } else if (item.source !== "user_shell" && !scripts.recorded(request, item.process_id, outcome)) {
        // A script that the model wrote made this call. Its own start time is taken too late to trust.
        calls.open(id, {
          ...request,
          place,
          startedAt: requestedAt ?? asTime(payload.started_at_ms),
          turn: calls.chargedSince(chargedBefore),
        });
        calls.settle(id, outcome);
      }
    },
  };
}
