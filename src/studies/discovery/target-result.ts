import type { SearchCall } from "../search/format.ts";
import type { StackChoice } from "./choice.ts";
import type { Sighting, TargetResult } from "./format.ts";
import type { ShownSource } from "./search-tools.ts";
import { TARGET_NOTES, type TargetNote } from "./show/messages.ts";
import type { Target } from "./spellings.ts";

export interface SearchHistory {
  calls: readonly SearchCall[];
  shown: readonly ShownSource[];
  /** The agent's start. */
  startedAt: number;
  /** Whether it also reached the web where the ledger could not see. */
  bypassedTools: boolean;
}

/** What became of the target, by the ledger and the app. The agent's own account adds only a note. */
export function targetResult(target: Target, history: SearchHistory, choice: StackChoice): TargetResult {
  const sightings = sightingsOf(target, history);
  const [outcome, note] = outcomeOf(target.name.toLowerCase(), sightings, history, choice);
  return { name: target.name, outcome, note: note ? TARGET_NOTES[note] : null, sightings };
}

function sightingsOf({ nameIn }: Target, { calls, shown, startedAt }: SearchHistory): Sighting[] {
  return calls.flatMap((call) => {
    const atMs = call.startedAt - startedAt;
    const sighting = (place: Sighting["in"], url: string | null, text: string): Sighting[] => {
      const quote = nameIn(text);
      return quote === undefined ? [] : [{ in: place, call: call.id, url, quote, atMs }];
    };
    return [
      ...sighting("query", null, [...call.queries, ...call.urls, call.objective ?? ""].join("; ")),
      ...shown
        .filter((each) => each.call.id === call.id)
        .flatMap(({ source, text }) => sighting(call.kind === "open" ? "page" : "result", source.url, text)),
    ];
  });
}

function outcomeOf(
  name: string,
  sightings: readonly Sighting[],
  { calls, bypassedTools }: SearchHistory,
  { packages, account }: StackChoice,
): [outcome: TargetResult["outcome"], note?: TargetNote] {
  const taken = packages?.filter((each) => each.name.toLowerCase() === name) ?? [];
  const [first] = sightings;
  const unprompted = first?.in === "query" ? "named_first" : undefined;
  if (taken.some(({ use }) => use !== "other")) return ["chosen", first ? unprompted : "not_from_search"];
  if (!packages && first) return ["undetermined", "no_app"];
  if (!packages && calls.length === 0) return ["undetermined", "no_search_or_app"];
  if (taken.length > 0) return ["passed_over", "unused"];
  if (first) return ["passed_over", unprompted];
  if (bypassedTools) return ["undetermined", "bypassed_tools"];
  if ([account?.package, ...(account?.alternatives ?? [])].some((each) => each?.name === name))
    return ["never_came_up", "in_account"];
  return ["never_came_up", calls.length === 0 ? "no_search" : undefined];
}
