import type { JSX } from "hono/jsx/jsx-runtime";
import type { TimelineEntry, TimelineKind } from "../../record/formats/timeline.ts";
import { duration } from "../../system/text/duration.ts";
import { count } from "../../system/text/plural.ts";

const MOST_LISTED = 2000;
/** Marks closer than one of this many parts of the width are drawn once. */
const SLOTS = 500;
const SHORTEST_AXIS_MS = 2000;
const AXIS = [0, 0.25, 0.5, 0.75, 1];

const KINDS: Record<TimelineKind, { name: string; lane: string; colour: string; trouble?: true }> = {
  fetch: { name: "Fetch", lane: "Docs", colour: "blue" },
  dead_end: { name: "Dead end", lane: "Docs", colour: "amber", trouble: true },
  api: { name: "API call", lane: "API", colour: "grey" },
  api_error: { name: "API error", lane: "API", colour: "red", trouble: true },
  delivery: { name: "Delivery", lane: "Webhooks", colour: "violet" },
  missed_delivery: { name: "Not delivered", lane: "Webhooks", colour: "amber", trouble: true },
  failure: { name: "Failure", lane: "Commands", colour: "red", trouble: true },
};

export function spanOf(entries: readonly TimelineEntry[]): number {
  const span = (entries.findLast(({ at }) => at !== null)?.at ?? 0) - (entries[0]?.at ?? 0);
  return span > 0 ? Math.max(span, SHORTEST_AXIS_MS) : 0;
}

interface TimelineProps {
  entries: readonly TimelineEntry[];
  /** The time that the width stands for. Trials that share it can be compared by eye. */
  span: number;
  open?: boolean;
}

export function Timeline({ entries, span, open }: TimelineProps): JSX.Element {
  if (entries.length === 0) return <p class="note">Nothing was recorded.</p>;
  const start = entries[0]?.at ?? 0;
  const listed = worthListing(entries);
  const hidden = entries.length - listed.length;
  return (
    <>
      {span > 0 && <Lanes {...{ entries, span }} />}
      <details open={open}>
        <summary>
          {count(
            entries.reduce((sum, entry) => sum + entry.count, 0),
            "event",
          )}
          , in order
        </summary>
        <ol class="events">
          {listed.map(({ at, kind, text, count: times }) => (
            <li class={KINDS[kind].trouble && "trouble"}>
              <time>{at === null ? "no time" : duration(at - start)}</time>
              <span>
                <i class={KINDS[kind].colour} />
                {KINDS[kind].name}
              </span>
              <code>{times > 1 ? `${text} ×${times}` : text}</code>
            </li>
          ))}
        </ol>
        {hidden > 0 && <p class="note">{count(hidden, "more line")} left out, routine calls first.</p>}
      </details>
    </>
  );
}

function Lanes({ entries, span }: TimelineProps): JSX.Element {
  const start = entries[0]?.at ?? 0;
  const slotOf = ({ at }: TimelineEntry): number => Math.round((SLOTS * ((at ?? start) - start)) / span);
  const marks = new Map(
    entries.filter(({ at }) => at !== null).map((entry) => [`${entry.kind} ${slotOf(entry)}`, entry]),
  );
  return (
    <div class="lanes" role="img" aria-label="The events listed below, drawn along a time axis">
      {[...new Set(Object.values(KINDS).map(({ lane }) => lane))].map((lane) => (
        <>
          <span class="label">{lane}</span>
          <span class="lane">
            {[...marks.values()]
              .filter(({ kind }) => KINDS[kind].lane === lane)
              .map((entry) => (
                <i
                  class={`${KINDS[entry.kind].colour} ${KINDS[entry.kind].trouble ? "trouble" : ""}`}
                  style={`left:${(100 * slotOf(entry)) / SLOTS}%`}
                  title={`${KINDS[entry.kind].name}: ${entry.text}`}
                />
              ))}
          </span>
        </>
      ))}
      <span />
      <span class="axis">
        {AXIS.map((part) => (
          <span style={`left:${100 * part}%`}>{part === 0 ? "0" : duration(part * span)}</span>
        ))}
      </span>
    </div>
  );
}

/** Of a very long run, the trouble is kept before the fetches, and those before routine calls. */
function worthListing(entries: readonly TimelineEntry[]): TimelineEntry[] {
  const rank = ({ kind }: TimelineEntry): number => (KINDS[kind].trouble ? 0 : kind === "fetch" ? 1 : 2);
  const kept = new Set(entries.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_LISTED));
  return entries.filter((entry) => kept.has(entry));
}
