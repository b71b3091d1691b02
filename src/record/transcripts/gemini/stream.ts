import { asObject, asText, isObject, type JsonObject } from "../../../system/json.ts";
import type { Outcome } from "../call-book.ts";
import { amount, countsWithCacheInInput, sum } from "../counts.ts";
import { type Format, NO_RESULT, type Reading, type RowReader, TOTALS_ONLY } from "../reading.ts";
import { describeRequest } from "../tools.ts";
import { asNumber, asTime, digest, objectsIn, textOf } from "../values.ts";
import { displayedOutcome, geminiError, NO_EXIT_CODES } from "./outcome.ts";
import { geminiCounts } from "./session.ts";

function isSummary(row: JsonObject): boolean {
  return row.type === undefined && isObject(asObject(row.stats).models);
}

/** What `--output-format stream-json` prints, and the one summary that `json` prints. */
export const geminiStream: Format = {
  name: "gemini-stream",
  agent: "Gemini CLI",
  ledger: "gemini-stream",
  recognises: ({ value }) =>
    isSummary(value) ||
    (value.type === "init" && "session_id" in value) ||
    (value.type === "tool_use" && "tool_id" in value) ||
    (value.type === "result" && "status" in value && "stats" in value),
  reader: streamReader,
};

function streamReader(reading: Reading): RowReader {
  const { calls } = reading;
  let unfinished: string | undefined = NO_RESULT;

  function toolResult(row: JsonObject, endedAt: number | null): void {
    const id = String(row.tool_id);
    const kind = calls.waiting(id)?.kind ?? "other";
    const error = asObject(row.error);
    const refused = /^(?:invalid_tool_params|policy_violation|tool_not_registered)$/.test(String(error.type));
    const outcome: Outcome =
      row.status === "error"
        ? geminiError(textOf(error.message ?? row.output))
        : displayedOutcome(kind, textOf(row.output));
    if (!outcome.result) reading.hidesCalls = NO_EXIT_CODES;
    calls.settle(id, {
      ...outcome,
      ...(refused && { result: "refused" }),
      endedAt: outcome.background ? null : endedAt,
    });
  }

  function result(row: JsonObject): void {
    const stats = asObject(row.stats);
    const models = asObject(stats.models);
    // `output_tokens` leaves out thoughts, which only the total includes.
    const output = Math.max(
      amount(stats.output_tokens),
      amount(stats.total_tokens) - amount(stats.input_tokens),
    );
    const counts = isSummary(row)
      ? sum(objectsIn(Object.values(models)).map(({ tokens }) => geminiCounts(asObject(tokens))))
      : countsWithCacheInInput({ input: stats.input_tokens, cacheRead: stats.cached, output });
    reading.state({ counts, key: digest(row) });
    if (isSummary(row)) reading.hidesCalls = TOTALS_ONLY;
    for (const model of Object.keys(models)) reading.sawModel(model);
    const duration = asNumber(stats.duration_ms);
    if (duration) reading.durations.set(digest(row), duration);
    unfinished = row.error || row.status === "error" ? "the run ends on an error" : undefined;
    reading.messages.said(asText(row.response) ?? "");
    reading.messages.turnEnded();
  }

  return {
    row({ value: row, place }) {
      const at = asTime(row.timestamp);
      reading.session = asText(row.session_id) ?? reading.session;
      if (row.type === "init") {
        reading.sawTime(at);
        unfinished = NO_RESULT;
      } else if (row.role === "user") reading.sawPrompt(digest(row.content, at), at);
      else reading.sawWork(at);
      if (row.role === "assistant") reading.messages.saidPiece(textOf(row.content));
      else if (row.role === "user") reading.messages.turnEnded();
      else if (row.type === "tool_use") {
        reading.messages.messageEnded();
        const request = describeRequest(String(row.tool_name), row.parameters);
        calls.open(String(row.tool_id), { ...request, place, startedAt: at, scope: String(at) });
      } else if (row.type === "tool_result") toolResult(row, at);
      else if (row.type === "result" || isSummary(row)) result(row);
    },
    end(last) {
      if (unfinished) reading.endsEarly(last, unfinished);
    },
  };
}
