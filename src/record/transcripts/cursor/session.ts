import { basename, dirname, parse } from "node:path";
import { asObject } from "../../../system/json.ts";
import type { Format, Reading, RowReader } from "../reading.ts";
import { describeRequest } from "../tools.ts";
import { digest, objectsIn, textOf } from "../values.ts";

const NO_RESULTS =
  "Cursor saves no results of tool calls, no times and no tokens. Its CLI prints them with `--output-format stream-json`.";

/** What Cursor's editor and CLI save under `agent-transcripts`. */
export const cursorSession: Format = {
  name: "cursor-session",
  agent: "Cursor",
  ledger: "cursor-session",
  recognises: ({ value }) =>
    (value.role === "user" || value.role === "assistant") &&
    !("type" in value) &&
    Array.isArray(asObject(value.message).content),
  reader: sessionReader,
};

function sessionReader(reading: Reading): RowReader {
  const { calls, messages, about } = reading;
  // No row has an id. The file is named for its session, and a row is known by all that led to it.
  let history = "";
  reading.session = parse(about.file).name;
  reading.isSubagent = basename(dirname(about.file)) === "subagents";
  reading.hidesCalls = NO_RESULTS;

  return {
    row({ value: row, place }) {
      const { content } = asObject(row.message);
      history = digest(history, row);
      if (row.role === "user") {
        reading.sawPrompt(history, null);
        messages.turnEnded();
      }
      if (row.role !== "assistant") return;
      messages.said(textOf(content));
      for (const [index, { type, name, input }] of objectsIn(content).entries()) {
        if (type !== "tool_use") continue;
        const id = `${history}-${index}`;
        const request = describeRequest(String(name), input, name === "CallMcpTool" ? "mcp" : "other");
        calls.open(id, { ...request, place, startedAt: null });
        calls.settle(id, {});
      }
    },
  };
}
