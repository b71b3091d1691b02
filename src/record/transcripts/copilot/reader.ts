import { asObject, asText, isObject, type JsonObject } from "../../../system/json.ts";
import type { Place, ToolCall } from "../../formats/transcript.ts";
import { byExitCode, type Outcome } from "../call-book.ts";
import { type Counts, countsWithCacheInInput, sum } from "../counts.ts";
import type { Format, Reading, RowReader } from "../reading.ts";
import { describeRequest } from "../tools.ts";
import { asNumber, asTime, objectsIn, textOf } from "../values.ts";

const OWN_KINDS = new Map<string, ToolCall["kind"]>([
  ["create", "edit"],
  ["view", "look"],
  ["rg", "look"],
]);
const EXIT = /<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>\s*$/;
const STILL_RUNNING = /<command (?:started in .{0,30})?with shellId: ([\w.-]+)/;

export function isCopilotEvent(row: JsonObject): boolean {
  return /^(?:session|user|assistant|tool)\.\w+$/.test(String(row.type)) && isObject(row.data) && "id" in row;
}

/** Copilot CLI prints most of the events that it saves, but none that has tokens. */
export const copilot: Format = {
  name: "copilot",
  agent: "Copilot CLI",
  ledger: "copilot",
  recognises: ({ value }) => isCopilotEvent(value),
  reader: eventsReader,
};

function copilotCounts(usage: unknown): Counts {
  const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = asObject(usage);
  return countsWithCacheInInput({
    input: inputTokens,
    output: outputTokens,
    cacheRead: cacheReadTokens,
    cacheWrite: cacheWriteTokens,
  });
}

function outcomeOf(data: JsonObject, isShell: boolean): Outcome {
  if (data.success !== true) {
    const { message, code } = asObject(data.error);
    return {
      output: textOf(message),
      result: code === "denied" || code === "rejected" ? "refused" : "failed",
    };
  }
  const output = textOf(asObject(data.result).content);
  const shown = { output, cutShort: output.startsWith("Output too large") };
  if (!isShell) return { ...shown, result: "ok" };
  const code = asNumber(asObject(data.shellExecution).exitCode ?? EXIT.exec(output.slice(-200))?.[1]);
  return code === null ? shown : { ...shown, ...byExitCode(code) };
}

function eventsReader(reading: Reading): RowReader {
  const { calls, messages } = reading;
  /** The call that started each shell which is still at work, and the shell that each open poll reads. */
  const [running, polls] = [new Map<unknown, string>(), new Map<string, unknown>()];
  /** Each agent's latest turn. The main agent has no id. */
  const latest = new Map<unknown, string>();
  let unstated: string[] = [];
  let unfinished: string | undefined;
  let isBeyondTotal = false;

  function toolStart({ id, agentId }: JsonObject, data: JsonObject, place: Place, at: number | null): void {
    const [callId, tool] = [String(data.toolCallId), String(data.toolName)];
    const request = describeRequest(tool, data.arguments, data.mcpServerName ? "mcp" : OWN_KINDS.get(tool));
    calls.open(callId, { ...request, place, startedAt: at, turn: latest.get(agentId), scope: String(id) });
    if (tool === "read_bash") polls.set(callId, asObject(data.arguments).shellId);
  }

  function toolEnd(data: JsonObject, endedAt: number | null): void {
    const id = String(data.toolCallId);
    const isShell = calls.waiting(id)?.kind === "shell";
    const outcome = outcomeOf(data, isShell);
    const shell = outcome.result ? undefined : STILL_RUNNING.exec(outcome.output?.slice(-1000) ?? "")?.[1];
    if (shell === undefined) calls.settle(id, { ...outcome, endedAt });
    else {
      running.set(shell, id);
      calls.answer(id, { ...outcome, background: true });
    }
    const polled = running.get(polls.get(id));
    polls.delete(id);
    if (polled === undefined || data.success !== true) return;
    const { output, cutShort, ...ending } = outcomeOf(data, true);
    calls.extend(polled, { output, cutShort });
    if (ending.result) calls.settle(polled, { ...ending, endedAt });
  }

  return {
    row({ value: row, place }) {
      const [data, at, id] = [asObject(row.data), asTime(row.timestamp), String(row.id)];
      const isMain = row.agentId === undefined && data.parentToolCallId === undefined;
      if (/^(?:assistant\.message|tool\.execution_\w+)$/.test(String(row.type))) reading.sawWork(at);
      if (row.type === "session.start" || row.type === "result") {
        reading.session = asText(data.sessionId ?? row.sessionId) ?? reading.session;
        reading.about.version ??= asText(data.copilotVersion) ?? null;
      } else if (row.type === "user.message" && isMain) {
        // What is printed names its session only at the end, if it gets there.
        reading.links.add(id);
        reading.sawPrompt(id, at);
        messages.turnEnded();
        unfinished = "the last message has no reply";
      } else if (row.type === "assistant.message") {
        reading.sawModel(data.model);
        isBeyondTotal ||= reading.statements.length > 0;
        if (!isMain) return;
        messages.said(textOf(data.content));
        unfinished = objectsIn(data.toolRequests).length > 0 ? "the last turn does not end" : undefined;
      } else if (row.type === "session.usage_record") {
        reading.setTurn(id, { counts: copilotCounts(data.usage), at });
        latest.set(row.agentId, id);
        unstated.push(id);
      } else if (row.type === "session.shutdown") {
        const models = objectsIn(Object.values(asObject(data.modelMetrics)));
        const counts = sum(models.map(({ usage }) => copilotCounts(usage)));
        reading.state({ counts, key: id, turns: unstated, series: reading.session ?? "" });
        unstated = [];
      } else if (row.type === "tool.execution_start") toolStart(row, data, place, at);
      else if (row.type === "tool.execution_complete") toolEnd(data, at);
    },
    end(last) {
      if (unfinished) reading.endsEarly(last, unfinished);
      // Older versions state only totals, and nothing shows whether theirs run on through a resume.
      if (isBeyondTotal && reading.turns.size === 0)
        reading.lacksUsage(last, "a resumed session has no usage for each turn");
    },
  };
}
