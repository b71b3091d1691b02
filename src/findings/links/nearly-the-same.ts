import { distance } from "fastest-levenshtein";

/** The share of a name's letters that a slip of the pen may change. */
const MOST_CHANGED = 1 / 4;
const MOST_LETTERS = 2;
/** Among more, the search would be slow for docs in which every link is broken. */
const MOST_NAMES = 1000;
/** Past this, it is no name that a person typed. */
const LONGEST_NAME = 200;

/** The only name that is nearly the written one. Names that differ in a number, as `v1` and `v2` do, are two things. */
export function nearlyTheSame(
  written: string,
  names: ReadonlySet<string> | ReadonlyMap<string, unknown>,
): string | undefined {
  if (written.length > LONGEST_NAME || names.size > MOST_NAMES) return undefined;
  const allowed = Math.min(MOST_LETTERS, Math.floor(written.length * MOST_CHANGED));
  const numbers = (name: string): string => name.replace(/\D+/g, "");
  const near: string[] = [];
  for (const name of names.keys()) {
    if (Math.abs(name.length - written.length) > allowed || distance(name, written) > allowed) continue;
    if (numbers(name) === numbers(written) && near.push(name) > 1) return undefined;
  }
  return near[0];
}
