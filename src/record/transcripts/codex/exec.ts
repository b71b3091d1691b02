import { asArray, asObject, asText, isObject } from "../../../system/json.ts";
import type { Format, Reading, RowReader } from "../reading.ts";
import { asTime, digest, textOf } from "../values.ts";
import { itemOutcome, itemRequest } from "./outcome.ts";
import { codexCounts } from "./usage.ts";

export const codexExec: Format = {
  name: "codex-exec",
  agent: "Codex",
  ledger: "codex-exec",
  recognises: ({ value }) =>
    /^(?:thread\.started|turn\.(?:started|completed|failed))$/.test(String(value.type)) ||
    (String(value.type).startsWith("item.") && isObject(value.item)),
  reader: execReader,
};

function execReader(reading: Reading): RowReader {
  const { calls } = reading;
  let unfinished: string | undefined = "the last turn does not end";
  // Every start of `codex exec` numbers its items from zero, so an item is known by all that led to it.
  let history = "";
  // A quick command has ended before `item.started` is printed, so the row before it opens the bracket.
  let notBefore: number | null = null;
  // The total runs on through a resume or a fork. Only another thread in the same file starts a new one.
  let series = "";

  return {
    row({ value: row, place }) {
      const at = asTime(row.timestamp);
      const item = asObject(row.item);
      const id = String(item.id);
      const request = itemRequest(item);
      reading.sawTime(at);
      if (row.type === "thread.started") {
        calls.releaseAll();
        if (reading.session !== null && reading.session !== row.thread_id) series = String(row.thread_id);
        reading.session = asText(row.thread_id) ?? null;
        history = digest(row.thread_id);
      }
      history = digest(history, row.type, item, row.usage);
      if (request && !calls.waiting(id))
        calls.open(id, { ...request, place, startedAt: notBefore, scope: history });
      if (String(row.type).startsWith("turn.")) reading.messages.turnEnded();
      if (row.type === "item.completed") {
        if (item.type === "agent_message") reading.messages.said(textOf(item.text));
        calls.settle(id, { ...itemOutcome(item), endedAt: at });
        const agents = item.tool === "spawn_agent" ? asArray(item.receiver_thread_ids) : [];
        for (const agent of agents) reading.spawned.set(String(agent), place);
      } else if (row.type === "turn.completed") {
        reading.state({ counts: codexCounts(row.usage), series });
        calls.leaveRunning();
        unfinished = undefined;
      } else if (row.type === "turn.failed") unfinished = "the last turn failed";
      else if (row.type === "turn.started") unfinished = "the last turn does not end";
      if (row.type !== "item.started") notBefore = at ?? notBefore;
    },
    end(last) {
      if (unfinished) reading.endsEarly(last, unfinished);
    },
  };
}
