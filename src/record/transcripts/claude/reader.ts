import { asObject, asText, type JsonObject } from "../../../system/json.ts";
import type { Place } from "../../formats/transcript.ts";
import { larger, totalOf } from "../counts.ts";
import {
  type Format,
  NO_RESULT,
  type Reading,
  type RowReader,
  TOTALS_ONLY,
  UNNAMED_SUBAGENT,
} from "../reading.ts";
import { describeRequest } from "../tools.ts";
import { asNumber, asTime, digest, objectsIn, textOf } from "../values.ts";
import { claudeResults } from "./calls.ts";
import { allModelsCounts, messageCounts } from "./usage.ts";

const NOT_A_PROMPT =
  /^\s*(?:<(?:local-command-|bash-|task-notification|system-reminder)|\[Request interrupted)/;

function isMessage({ type, message }: JsonObject): boolean {
  return (type === "user" || type === "assistant") && "content" in asObject(message);
}

export const claudeSession: Format = {
  name: "claude-session",
  agent: "Claude Code",
  ledger: "claude",
  recognises: ({ value }) => isMessage(value) && ("sessionId" in value || !("session_id" in value)),
  reader: (reading) => claudeReader(reading, false),
};

export const claudeStream: Format = {
  name: "claude-stream",
  agent: "Claude Code",
  ledger: "claude",
  recognises: ({ value }) =>
    (isMessage(value) && "session_id" in value && !("sessionId" in value)) ||
    (value.type === "system" && value.subtype === "init") ||
    (value.type === "result" && "subtype" in value),
  reader: (reading) => claudeReader(reading, true),
};

function claudeReader(reading: Reading, streamed: boolean): RowReader {
  const results = claudeResults(reading);
  const unstated = new Set<string>();
  const unmetered = new Map<string, Place>();
  let unfinished: string | undefined = streamed ? NO_RESULT : undefined;
  // `/exit` and `/orchestrate` look alike, and only a reply shows that one was a prompt.
  let command: [string, number | null] | undefined;
  let sawMain = false;

  function assistant(row: JsonObject, place: Place, at: number | null, bySubagent: boolean): void {
    const message = asObject(row.message);
    if (message.model === "<synthetic>" || row.isApiErrorMessage === true) {
      if (!bySubagent && (row.isApiErrorMessage === true || row.error))
        unfinished = "the run ends on an API error";
      return;
    }
    if (command) reading.sawPrompt(...command);
    command = undefined;
    for (const { model } of [message, ...objectsIn(asObject(message.usage).iterations)])
      reading.sawModel(model);
    const turn = asText(message.id) ?? asText(row.requestId) ?? asText(row.uuid) ?? digest(row);
    const earlier = reading.turns.get(turn);
    const counts = messageCounts(message.usage);
    if (totalOf(counts) === 0) unmetered.set(turn, place);
    else if (!earlier || earlier.bySubagent || !bySubagent) {
      const early = streamed && !message.stop_reason;
      const sameAuthor = earlier?.bySubagent === bySubagent;
      const fullest = sameAuthor ? larger(counts, earlier.counts) : counts;
      reading.setTurn(turn, { counts: fullest, at: earlier?.at ?? at, bySubagent, early });
      if (!earlier) unstated.add(turn);
      reading.links.add(turn);
    }
    const uses = objectsIn(message.content).filter((block) => block.type === "tool_use");
    for (const { id, name, input } of uses) {
      const startedAt = at ?? reading.endedAt;
      reading.calls.open(String(id), {
        ...describeRequest(String(name), input),
        place,
        startedAt,
        turn,
        scope: turn,
      });
    }
    reading.sawWork(at);
    if (bySubagent) return;
    reading.messages.said(textOf(message.content));
    const goesOn = uses.length > 0 || message.stop_reason === "tool_use";
    unfinished = streamed ? NO_RESULT : goesOn ? "the last turn does not end" : undefined;
  }

  function user(row: JsonObject, place: Place, at: number | null, bySubagent: boolean): void {
    const { content } = asObject(row.message);
    const blocks = objectsIn(content).filter((block) => block.type === "tool_result");
    for (const block of blocks) results.result(block, row, place, at);
    if (blocks.length > 0 || bySubagent) {
      reading.sawWork(at);
      return;
    }
    const text = textOf(content);
    const isNotice = text.startsWith("<task-notification>");
    if (isNotice) results.notice(text, at);
    const byPerson = !row.isMeta && !row.isCompactSummary && !row.isSynthetic && !NOT_A_PROMPT.test(text);
    if (!streamed && (byPerson || isNotice)) reading.messages.turnEnded();
    if (streamed || !byPerson) return;
    const key = asText(row.uuid) ?? digest(text, at);
    command = text.startsWith("<command-") ? [key, at] : undefined;
    if (command) return;
    reading.sawPrompt(key, at);
    unfinished = "the last message has no reply";
  }

  function total(row: JsonObject, place: Place): void {
    const all = allModelsCounts(row.modelUsage);
    const mainLoop = messageCounts(row.usage);
    const costUsd =
      row.hasUnknownModelCost === true ? null : asNumber(row.total_cost_usd ?? row.totalCostUSD);
    const series = asNumber(row.startTime)?.toString();
    const adds = unstated.size === 0 ? mainLoop : undefined;
    const mayInclude = totalOf(all) > 0;
    if (!mayInclude && totalOf(mainLoop) === 0) return;
    if (!mayInclude && reading.spawned.size > 0) reading.lacksUsage(place, "the result leaves out subagents");
    reading.state({
      counts: mayInclude ? all : mainLoop,
      costUsd,
      turns: [...unstated],
      adds,
      series,
      mayInclude,
    });
    for (const model of Object.keys(asObject(row.modelUsage))) reading.sawModel(model);
    for (const agent of reading.spawned.keys()) reading.holds.add(agent);
    unstated.clear();
    unmetered.clear();
  }

  function result(row: JsonObject, place: Place): void {
    total(row, place);
    const duration = asNumber(row.duration_ms);
    if (duration !== null) reading.durations.set(digest(row.uuid, row.usage, duration), duration);
    const failed = row.is_error === true || String(row.subtype).startsWith("error");
    const cause = row.subtype === "success" ? "an API error" : String(row.subtype);
    unfinished = failed ? `the run ends on ${cause}` : undefined;
    if (!failed) reading.messages.said(asText(row.result) ?? "");
    reading.messages.turnEnded();
  }

  return {
    row({ value: row, place }) {
      const at = asTime(row.timestamp ?? row.written_at);
      const bySubagent = row.isSidechain === true || typeof row.parent_tool_use_id === "string";
      const session = asText(row.sessionId ?? row.session_id);
      if (session) reading.session = session;
      reading.about.version ??= asText(row.version ?? row.claude_code_version) ?? null;
      if (isMessage(row)) {
        if (row.isSidechain === true)
          reading.holds.add(UNNAMED_SUBAGENT).add(asText(row.agentId) ?? UNNAMED_SUBAGENT);
        sawMain ||= !bySubagent;
        (row.type === "assistant" ? assistant : user)(row, place, at, bySubagent);
      } else if (row.type === "result") result(row, place);
      else if (row.type === "cost-state") total(row, place);
      else if (row.type === "queue-operation") results.notice(textOf(row.content), at);
      else if (row.subtype === "task_notification")
        results.taskEnded(row.task_id, row.status, row.summary, at);
      if (streamed) reading.sawTime(at);
    },
    end(last) {
      reading.isSubagent = !streamed && !sawMain;
      if (streamed && !sawMain && reading.statements.length > 0) {
        // It names no turn, so it can only be compared with a session file and not merged into one.
        reading.ledger = "claude-result";
        reading.hidesCalls = TOTALS_ONLY;
      }
      if (unfinished) reading.endsEarly(last, unfinished);
      const bare = unmetered.entries().find(([turn]) => !reading.turns.has(turn));
      if (bare) reading.lacksUsage(bare[1], "a reply has no usage record");
    },
  };
}
