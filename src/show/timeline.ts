import type { TimelineEntry } from "../record/formats/timeline.ts";
import { describeError, type HistoryEvent } from "../score/history.ts";
import type { ScoreRow } from "./score-result.ts";

/** The log's events with the transcript's failures among them. Like events in a row become one entry. */
export function timelineOf(history: readonly HistoryEvent[], row: ScoreRow): TimelineEntry[] {
  const failures = [...row.iterationList, ...row.uncountedFailures].map(
    ({ at, command, quote }): TimelineEntry => ({
      at,
      kind: "failure",
      text: `${command} → ${quote}`,
      count: 1,
    }),
  );
  const inOrder = [...history.map(entryOf), ...failures].sort(
    (a, b) => (a.at ?? Number.MAX_VALUE) - (b.at ?? Number.MAX_VALUE),
  );
  const entries: TimelineEntry[] = [];
  for (const entry of inOrder) {
    const last = entries.at(-1);
    if (last?.kind === entry.kind && last.text === entry.text) last.count++;
    else entries.push(entry);
  }
  return entries;
}

function entryOf(moment: HistoryEvent): TimelineEntry {
  const entry = (kind: TimelineEntry["kind"], text: string): TimelineEntry => ({
    at: moment.at,
    kind,
    text,
    count: 1,
  });
  if (moment.kind === "fetch") {
    const text = moment.format ? `${moment.path} (${moment.format})` : moment.path;
    return entry(moment.status === 404 ? "dead_end" : "fetch", text);
  }
  if (moment.kind === "delivery") {
    const answer = moment.status === null ? "no answer" : `answered ${moment.status}`;
    return entry(moment.delivered ? "delivery" : "missed_delivery", `${moment.event}, ${answer}`);
  }
  if (moment.result === "ok") return entry("api", moment.operation);
  return entry(
    "api_error",
    describeError(moment) + (moment.result === "fault" ? ", a fault of the environment" : ""),
  );
}
