import { asObject, asText, type JsonObject } from "../../../system/json.ts";
import type { Place } from "../../formats/transcript.ts";
import { codexOutput } from "../codex/outcome.ts";
import { codexScripts } from "../codex/scripts.ts";
import { execSessions } from "../codex/sessions.ts";
import { type Reading, UNNAMED_SUBAGENT } from "../reading.ts";
import { describeRequest } from "../tools.ts";
import { objectsIn, textOf } from "../values.ts";
import { atifOutcome } from "./outcome.ts";

/** The steps of one agent. Those of Claude Code's subagents are mixed in with their parent's. */
export interface Lane {
  latest: number | null;
  /** The calls of the model turn now being read began after this. */
  notBefore: number | null;
  turn?: string;
  /** Calls that wait for a later step to bound their end. */
  unbounded: string[];
  /** Polls of a Codex command, which wait for the same. */
  polls: [args: string, text: string][];
  /** Answers that may be those of a Codex script, which wait for the same. */
  answers: [id: string, text: string][];
}

export interface AtifCalls {
  add(step: JsonObject, place: Place, lane: Lane, scope: string): void;
  bound(lane: Lane, at: number | null): void;
  end(): void;
}

export function atifCalls(reading: Reading): AtifCalls {
  const { calls, spawned } = reading;
  const sessions = execSessions(calls);
  const scripts = codexScripts(reading, sessions);
  return {
    end: scripts.end,
    add(step, place, lane, scope) {
      const requests = objectsIn(step.tool_calls);
      const results = objectsIn(asObject(step.observation).results);
      for (const [index, { tool_call_id, function_name, arguments: args }] of requests.entries()) {
        const id = asText(tool_call_id) ?? `step-${step.step_id}-${index + 1}`;
        const request = describeRequest(String(function_name), args);
        calls.open(id, { ...request, place, startedAt: lane.notBefore, turn: lane.turn, scope });
        // One screen for a batch of keystrokes names no call, and follows the last.
        const shared =
          index === requests.length - 1 ? results.find((each) => !each.source_call_id) : undefined;
        const result = results.find((each) => each.source_call_id === id) ?? shared;
        const call = calls.waiting(id);
        const outcome = call && result ? atifOutcome(call, result, requests.length === 1 ? step : {}) : {};
        calls.answer(id, outcome);
        const text = textOf(result?.content);
        const session = outcome.background ? codexOutput(text).session : undefined;
        if (session) sessions.started(session, id);
        if (!outcome.background) lane.unbounded.push(id);
        if (request.tool === "write_stdin") lane.polls.push([request.input, text]);
        scripts.requested(id, request, place, lane.notBefore, lane.turn);
        lane.answers.push([id, text]);
        // A converter may drop a subagent and leave only the call that started it.
        const delegates = /^(?:Task|Agent|invoke_agent|spawn_agent)$/.test(request.tool);
        if (delegates && outcome.result !== "refused") spawned.set(UNNAMED_SUBAGENT, place);
      }
    },
    bound(lane, endedAt) {
      for (const [id, text] of lane.answers.splice(0)) scripts.answered(id, text, endedAt);
      for (const [args, text] of lane.polls.splice(0)) sessions.polled(args, codexOutput(text), endedAt);
      for (const id of lane.unbounded.splice(0)) calls.settle(id, { endedAt });
    },
  };
}
