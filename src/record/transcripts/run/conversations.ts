import { type Reading, UNNAMED_SUBAGENT } from "../reading.ts";

/** Groups the files that may repeat one another: copies, other views, resumed sessions, forks and subagents. */
export function conversations<Kept>(readings: readonly Reading<Kept>[]): Reading<Kept>[][] {
  const leaders = new Map<Reading<Kept>, Reading<Kept>>();
  const firstWith = new Map<string, Reading<Kept>>();

  function leaderOf(reading: Reading<Kept>): Reading<Kept> {
    let leader = reading;
    for (let next = leaders.get(leader); next; next = leaders.get(leader)) leader = next;
    return leader;
  }

  for (const reading of readings) {
    for (const link of linksOf(reading)) {
      const other = firstWith.getOrInsert(link, reading);
      const [mine, theirs] = [leaderOf(reading), leaderOf(other)];
      if (mine !== theirs) leaders.set(mine, theirs);
    }
  }
  return [...Map.groupBy(readings, leaderOf).values()];
}

function linksOf({ session, parent, ledger, links, spawned, holds }: Reading): string[] {
  // Kin are linked within a ledger only, since what `codex exec` prints leaves its subagents out.
  const named = [...spawned.keys(), ...holds].filter((id) => id !== UNNAMED_SUBAGENT);
  const kin = [session, parent, ...named].filter((id) => id !== null).map((id) => `${ledger} ${id}`);
  return [...links, ...kin, ...(session === null ? [] : [session])];
}
