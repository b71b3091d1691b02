import type { SearchCall } from "../search/format.ts";
import type { Choice } from "./choice.ts";
import type { Sighting, TargetResult } from "./format.ts";
import type { Target } from "./leaks.ts";
import type { Shown } from "./search-tools.ts";

export interface Searching {
  calls: readonly SearchCall[];
  shown: readonly Shown[];
  /** The agent's start. */
  startedAt: number;
  /** Whether it also reached the web where the ledger could not see. */
  wentRound: boolean;
}

/** What became of the target, by the ledger and the app. The agent's own account adds only a note. */
export function targetResult(target: Target, searching: Searching, choice: Choice): TargetResult {
  const sightings = sightingsOf(target, searching);
  const [outcome, note = null] = outcomeOf(target.name.toLowerCase(), sightings, searching, choice);
  return { name: target.name, outcome, note, sightings };
}

function sightingsOf({ nameIn }: Target, { calls, shown, startedAt }: Searching): Sighting[] {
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
  { calls, wentRound }: Searching,
  { packages, account }: Choice,
): [outcome: TargetResult["outcome"], note?: string] {
  const taken = packages?.filter((each) => each.name.toLowerCase() === name) ?? [];
  const [first] = sightings;
  const unprompted = first?.in === "query" ? "The agent named it before any result did." : undefined;
  if (taken.some(({ use }) => use !== "other"))
    return [
      "chosen",
      first ? unprompted : "No query, result or page named it, so the search did not lead to it.",
    ];
  if (!packages && first)
    return ["undetermined", "It came up, but the agent left no app, and so made no choice."];
  if (!packages && calls.length === 0) return ["undetermined", "The agent made no search and left no app."];
  if (taken.length > 0) return ["passed_over", "It is in package.json, but only a test uses it, or nothing."];
  if (first) return ["passed_over", unprompted];
  if (wentRound)
    return ["undetermined", "The ledger does not name it, but the agent also read the web by other means."];
  if ([account?.package, ...(account?.alternatives ?? [])].some((each) => each?.name === name))
    return ["never_came_up", "The agent's own account names it all the same."];
  return ["never_came_up", calls.length === 0 ? "The agent made no search." : undefined];
}
