import type { JSX } from "hono/jsx/jsx-runtime";
import type { DocsProfile } from "../../../record/formats/score.ts";
import type { TimelineEntry, TimelineKind } from "../../../record/formats/timeline.ts";
import { duration } from "../../../system/text/duration.ts";
import { count } from "../../../system/text/plural.ts";
import { shortened } from "../../../system/text/short-text.ts";

const MOST_LISTED = 500;
const MOST_DEAD_ENDS = 50;
const LONGEST_LINE = 400;
const SHORTEST_RUN = 4;
const OPEN_RUNS = 30;
/** Marks closer than one of this many parts of the width are drawn once. */
const SLOTS = 250;
const SHORTEST_AXIS_MS = 2000;
const AXIS = [0, 0.5, 1];

interface Kind {
  name: string;
  many: string;
  lane: string;
  colour: string;
  trouble?: true;
}

const KINDS: Record<TimelineKind, Kind> = {
  fetch: { name: "Page", many: "fetches of pages", lane: "Docs", colour: "blue" },
  dead_end: { name: "Dead end", many: "dead ends", lane: "Docs", colour: "amber", trouble: true },
  api: { name: "API call", many: "API calls", lane: "API", colour: "grey" },
  api_error: { name: "API error", many: "API errors", lane: "API", colour: "red", trouble: true },
  delivery: { name: "Delivery", many: "deliveries", lane: "Webhooks", colour: "violet" },
  missed_delivery: {
    name: "Not delivered",
    many: "failed deliveries",
    lane: "Webhooks",
    colour: "amber",
    trouble: true,
  },
  failure: { name: "Failed step", many: "failed steps", lane: "Steps", colour: "red", trouble: true },
};

export interface TimelineView {
  /** Their times count from the first event. */
  listed: TimelineEntry[];
  /** Of all the events, listed or not. */
  totals: [TimelineKind, number][];
  marks: { kind: TimelineKind; slot: number }[];
  span: number;
  deadEnds: DocsProfile["deadEndPaths"];
  moreDeadEnds: number;
}

const eventsIn = (entries: readonly TimelineEntry[]): number =>
  entries.reduce((sum, entry) => sum + entry.count, 0);

/** Of a very long run, the trouble is listed before the fetches, and those before routine calls. */
export function timelineView(
  entries: readonly TimelineEntry[],
  deadEnds: DocsProfile["deadEndPaths"],
  clean: (text: string) => string,
): TimelineView {
  const start = entries[0]?.at ?? 0;
  const length = (entries.findLast(({ at }) => at !== null)?.at ?? 0) - start;
  const span = length > 0 ? Math.max(length, SHORTEST_AXIS_MS) : 0;
  const rank = ({ kind }: TimelineEntry): number => (KINDS[kind].trouble ? 0 : kind === "fetch" ? 1 : 2);
  const kept = new Set(entries.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_LISTED));
  const short = (text: string): string => shortened(clean(text), LONGEST_LINE);
  const byKind = Map.groupBy(entries, ({ kind }) => kind);
  const kinds = (Object.keys(KINDS) as TimelineKind[]).filter((kind) => byKind.has(kind));
  const slotsOf = (kind: TimelineKind): Set<number> =>
    new Set(
      byKind.get(kind)?.flatMap(({ at }) => (at === null ? [] : Math.round((SLOTS * (at - start)) / span))),
    );
  return {
    listed: entries
      .filter((entry) => kept.has(entry))
      .map((entry) => ({
        ...entry,
        at: entry.at === null ? null : entry.at - start,
        text: short(entry.text),
      })),
    totals: kinds.map((kind) => [kind, eventsIn(byKind.get(kind) ?? [])]),
    marks: span === 0 ? [] : kinds.flatMap((kind) => Array.from(slotsOf(kind), (slot) => ({ kind, slot }))),
    span,
    deadEnds: deadEnds
      .slice(0, MOST_DEAD_ENDS)
      .map((each) => ({ ...each, path: short(each.path), format: each.format && short(each.format) })),
    moreDeadEnds: Math.max(0, deadEnds.length - MOST_DEAD_ENDS),
  };
}

export function Timeline({ view }: { view: TimelineView }): JSX.Element {
  const { listed, totals, deadEnds, moreDeadEnds } = view;
  if (listed.length === 0) return <p class="note">The log holds no request.</p>;
  const all = totals.reduce((sum, [, amount]) => sum + amount, 0);
  const hidden = all - eventsIn(listed);
  const runs = runsOf(listed);
  return (
    <>
      <p class="legend">
        {totals.map(([kind, amount]) => (
          <span>
            <i class={KINDS[kind].colour} />
            {KINDS[kind].name} ×{amount}
          </span>
        ))}
      </p>
      {view.span > 0 && <Lanes view={view} />}
      <details open={runs.length <= OPEN_RUNS}>
        <summary>{count(all, "event")}, in order</summary>
        <ol class="events">
          {runs.map((run) => (run.length < SHORTEST_RUN ? run.map(eventOf) : foldOf(run)))}
        </ol>
        {hidden > 0 && (
          <p class="note">
            Left out: {count(hidden, "event")}, routine calls first. The list holds {MOST_LISTED} lines, and
            the log has them all.
          </p>
        )}
      </details>
      {deadEnds.length > 0 && (
        <>
          <h3>Dead ends</h3>
          <p class="note">
            The agent asked for these, and got nothing: there is no such page, or its arm does not serve it in
            that form.
          </p>
          <ul class="dead-ends">
            {deadEnds.map(({ path, format, count: times }) => (
              <li>
                <code>{path}</code>{" "}
                <span class="quiet">
                  {format && `as ${format}`}
                  {times > 1 && ` ×${times}`}
                </span>
              </li>
            ))}
          </ul>
          {moreDeadEnds > 0 && <p class="note">And {count(moreDeadEnds, "more")}.</p>}
        </>
      )}
    </>
  );
}

function runsOf(entries: readonly TimelineEntry[]): TimelineEntry[][] {
  const runs: TimelineEntry[][] = [];
  for (const entry of entries) {
    const last = runs.at(-1);
    if (last?.[0]?.kind === entry.kind) last.push(entry);
    else runs.push([entry]);
  }
  return runs;
}

function Stamp({ entry: { at, kind } }: { entry: TimelineEntry }): JSX.Element {
  return (
    <>
      <time>{at === null ? "no time" : duration(at)}</time>
      <span>
        <i class={KINDS[kind].colour} />
        {KINDS[kind].name}
      </span>
    </>
  );
}

function eventOf(entry: TimelineEntry): JSX.Element {
  return (
    <li class={KINDS[entry.kind].trouble ? "event trouble" : "event"}>
      <Stamp entry={entry} />
      <code>{entry.count > 1 ? `${entry.text} ×${entry.count}` : entry.text}</code>
    </li>
  );
}

function foldOf(run: readonly TimelineEntry[]): JSX.Element | undefined {
  const [first] = run;
  return (
    first && (
      <li>
        <details>
          <summary class={KINDS[first.kind].trouble ? "event trouble" : "event"}>
            <Stamp entry={first} />
            <b>
              {eventsIn(run)} {KINDS[first.kind].many} in a row
            </b>
          </summary>
          <ol>{run.map(eventOf)}</ol>
        </details>
      </li>
    )
  );
}

function Lanes({ view: { marks, span } }: { view: TimelineView }): JSX.Element {
  return (
    <div class="lanes" role="img" aria-label="The events listed below, drawn along a time axis">
      {Array.from(
        Map.groupBy(marks, ({ kind }) => KINDS[kind].lane),
        ([lane, own]) => (
          <>
            <span class="label">{lane}</span>
            <span class="lane">
              {own.map(({ kind, slot }) => (
                <i
                  class={KINDS[kind].trouble ? `${KINDS[kind].colour} trouble` : KINDS[kind].colour}
                  style={`left:${(100 * slot) / SLOTS}%`}
                />
              ))}
            </span>
          </>
        ),
      )}
      <span />
      <span class="axis">
        {AXIS.map((part) => (
          <span style={`left:${100 * part}%`}>{part === 0 ? "0" : duration(part * span)}</span>
        ))}
      </span>
    </div>
  );
}
