import type { ReadEvent } from "./formats/events.ts";
import type { FoundEvent } from "./log-wrappers.ts";

/** How many events are put in order together, and the fewest among which a repeated record is known. */
const MOST_HELD = 200_000;

export interface ExportedEvents {
  add(found: FoundEvent): void;
  /** Hands on an event that the server itself wrote to the file, after any that are held. */
  pass(event: ReadEvent): void;
  end(): void;
}

/**
 * Undoes what a host does to a log: it may deliver one record twice, and may list the newest first or group
 * the lines by request.
 */
export function exportedEvents(onEvent: (event: ReadEvent) => void): ExportedEvents {
  let held: ReadEvent[] = [];
  let [recent, older] = [new Set<unknown>(), new Set<unknown>()];

  const isRepeat = (origin: string): boolean => {
    const key = Bun.hash(origin);
    if (recent.has(key) || older.has(key)) return true;
    if (recent.add(key).size >= MOST_HELD) [recent, older] = [new Set(), recent];
    return false;
  };
  const end = (): void => {
    const isNewestFirst = timeOf(held[0]) > timeOf(held.at(-1));
    // The sort is stable, so events of one millisecond keep the order that they have here.
    if (isNewestFirst) held.reverse();
    for (const event of held.sort((a, b) => timeOf(a) - timeOf(b))) onEvent(event);
    held = [];
  };
  const pass = (event: ReadEvent): void => {
    if (held.length > 0) end();
    onEvent(event);
  };

  return {
    pass,
    end,
    add({ event, wrapped, origin }) {
      if (origin !== undefined && isRepeat(origin)) return;
      if (!wrapped || Number.isNaN(timeOf(event))) pass(event);
      else if (held.push(event) >= MOST_HELD) end();
    },
  };
}

function timeOf(event: ReadEvent | undefined): number {
  return typeof event?.ts === "number" ? event.ts : Date.parse(String(event?.ts));
}
