import type { KeptCall } from "../../formats/transcript.ts";
import type { Entry } from "../call-book.ts";
import { totalOf } from "../counts.ts";
import type { Turn } from "../reading.ts";
import type { Account } from "./account.ts";

/** The run's calls in the order they were made, each with the tokens spent by then. `files` breaks ties. */
export function orderedCalls<Kept>(
  accounts: readonly Account<Kept>[],
  files: readonly string[],
): KeptCall<Kept>[] {
  const spentBy = new Map<Turn | undefined, number>();
  let spent = 0;
  const turns = accounts.flatMap((account) => [...account.turns.values()]);
  for (const turn of byTime(turns, ({ at }) => at)) {
    spent += totalOf(turn.counts);
    spentBy.set(turn, spent);
  }

  const position = new Map(files.map((file, index) => [file, index]));
  const fileOf = ({ place }: Entry<Kept>): number => position.get(place.file) ?? 0;
  const calls = accounts
    .flatMap((account) =>
      account.calls.map((entry) => ({ entry, turn: account.turns.get(entry.turn ?? "") })),
    )
    .sort((a, b) => fileOf(a.entry) - fileOf(b.entry));
  return byTime(calls, ({ entry }) => entry.startedAt).flatMap(({ entry, turn }) =>
    entry.outcome ? [{ kept: entry.outcome.kept, spent: spentBy.get(turn) ?? null }] : [],
  );
}

/** An item with no time stays behind the one before it. */
export function byTime<Item>(items: readonly Item[], timeOf: (item: Item) => number | null): Item[] {
  let time = 0;
  const timed = items.map((item) => {
    time = timeOf(item) ?? time;
    return { item, time };
  });
  return timed.sort((a, b) => a.time - b.time).map(({ item }) => item);
}
