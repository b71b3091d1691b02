import { type Counts, contains, larger, minus, NO_COUNTS, sum, totalOf } from "../counts.ts";
import type { Reading, Statement, Turn } from "../reading.ts";

export interface Tally {
  counts: Counts | null;
  costUsd: number | null;
  turns: Map<string, Turn>;
}

interface Share {
  counts: Counts;
  costUsd: number | null;
}

/** The usage of one conversation by one ledger, with every turn and every stated total counted once. */
export function tally(readings: readonly Reading[]): Tally {
  const turns = distinctTurns(readings);
  const statements = distinctStatements(readings);
  if (turns.size + statements.length === 0) return { counts: null, costUsd: statedApart(readings), turns };

  const covered = new Set<string>();
  const loose = new Set<Statement>();
  const shares = statements.map((statement, index) => {
    const fresh = [...new Set(statement.turns)].filter((key) => !covered.has(key));
    for (const key of fresh) covered.add(key);
    const shown = sum(fresh.map((key) => turns.get(key)?.counts ?? NO_COUNTS));
    const adds = statement.turns.length > 0 ? shown : (statement.adds ?? NO_COUNTS);
    return ownShare(statement, adds, statements.slice(0, index), loose);
  });

  const unstated = unstatedTurns(turns, covered, sum(shares.map(({ counts }) => counts)));
  const stated = sum([...shares, ...unstated].map(({ counts }) => counts));
  const counts = larger(stated, sum([...turns.values()].map((turn) => turn.counts)));
  const whole = counts === stated && unstated.length === 0;
  return { counts, turns, costUsd: statedApart(readings) ?? (whole ? sumOfCosts(shares) : null) };
}

/** The turns that no total includes. */
function unstatedTurns(
  turns: ReadonlyMap<string, Turn>,
  covered: ReadonlySet<string>,
  stated: Counts,
): Turn[] {
  const { named = [], rest = [] } = Object.groupBy(turns, ([key]) => (covered.has(key) ? "named" : "rest"));
  const until = named.reduce((last, [, { at }]) => Math.max(last, at ?? Infinity), -Infinity);
  const isEarlier = ([, { at }]: [string, Turn]): boolean => (at ?? 0) <= until;
  // A resumed run's total may include turns from before, which only the session file shows.
  const reachesBack = contains(
    stated,
    sum([...named, ...rest.filter(isEarlier)].map(([, turn]) => turn.counts)),
  );
  const left = rest.filter((entry) => !(reachesBack && isEarlier(entry))).map(([, turn]) => turn);
  // A subagent's file has no total of its own: the one that ends its parent's turn includes it.
  const since = left.reduce(
    (first, { bySubagent, at }) => (bySubagent ? first : Math.min(first, at ?? 0)),
    Infinity,
  );
  return left.filter(({ bySubagent, at }) => !bySubagent || (at ?? 0) >= since);
}

export function sumOfCosts(parts: readonly { costUsd: number | null }[]): number | null {
  if (parts.some(({ costUsd }) => costUsd === null)) return null;
  return Number(parts.reduce((all, { costUsd }) => all + (costUsd ?? 0), 0).toFixed(10));
}

function statedApart(readings: readonly Reading[]): number | null {
  const costs = readings.flatMap(({ costUsd }) => costUsd ?? []);
  return costs.length === 0 ? null : Math.max(...costs);
}

/**
 * What a total adds to the smaller ones. It includes one of them if it is large enough to hold both that and
 * its own new turns. `loose` are those that nothing includes yet.
 */
function ownShare(statement: Statement, adds: Counts, smaller: Statement[], loose: Set<Statement>): Share {
  let { counts, costUsd } = statement;
  const includes = (other: Statement): boolean =>
    statement.mayInclude === true && contains(counts, sum([other.counts, adds]));
  const continues = (other: Statement): boolean =>
    statement.series !== undefined && statement.series === other.series && contains(counts, other.counts);
  const takeOut = (other: Statement): void => {
    counts = minus(counts, other.counts);
    costUsd = costUsd === null || other.costUsd === null ? null : costUsd - other.costUsd;
    loose.delete(other);
  };

  // Two forks both include their parent, so the first is sought among all.
  const base = smaller.findLast(includes) ?? smaller.findLast(continues);
  if (base) takeOut(base);
  for (const other of base && statement.mayInclude ? [...loose].reverse() : [])
    if (includes(other)) takeOut(other);
  loose.add(statement);
  return totalOf(adds) > totalOf(counts) ? { counts: adds, costUsd: null } : { counts, costUsd };
}

function distinctTurns(readings: readonly Reading[]): Map<string, Turn> {
  const sessions = new Set(readings.map(({ session }) => session));
  const turns = new Map<string, Turn>();
  for (const reading of readings) {
    for (const [key, turn] of reading.turns) {
      if (turn.inherited && sessions.has(reading.parent)) continue;
      const known = turns.get(key);
      if (!known || isBetter(turn, known)) turns.set(key, { ...turn, at: known?.at ?? turn.at });
    }
  }
  return turns;
}

function isBetter(turn: Turn, known: Turn): boolean {
  if (turn.inherited !== known.inherited) return !turn.inherited;
  if (turn.bySubagent !== known.bySubagent) return !turn.bySubagent;
  return totalOf(turn.counts) > totalOf(known.counts);
}

/** Smallest first. */
function distinctStatements(readings: readonly Reading[]): Statement[] {
  const byKey = new Map<string, Statement>();
  for (const statement of readings.flatMap(({ statements }) => statements)) {
    const known = byKey.get(statement.key);
    byKey.set(statement.key, known ? { ...known, turns: [...known.turns, ...statement.turns] } : statement);
  }
  return [...byKey.values()].sort((a, b) => totalOf(a.counts) - totalOf(b.counts));
}
