import { diffArrays } from "diff";

const RELATIVE_TIME =
  /\b(just now|moments? ago|(less than |about )?(an?|a few|\d+) ?(ms|s|m|h|sec|second|min|minute|hour)s?( \d+ ?s)? ago)\b/gi;
const CLOCK =
  /\b\d{4}-\d\d-\d\d[T ]?|\d{1,2}:\d\d(:\d\d(\.\d+)?)?( ?[ap]\.?m\b\.?|Z)?|\b\d+ ?(ms|s|secs?|seconds?)\b/gi;

/** Lines that took the place of others, or of none. */
export interface Change {
  removed: string;
  added: string;
  /** The words and numbers that `added` has more of. */
  gained: string[];
  /** `added`, with the lines on either side. */
  context: string;
}

/** What differs between two texts of a page, leaving out what only the passing of time explains. */
export function changesBetween(before: string, after: string): Change[] {
  const linesOf = (text: string): string[] => text.replace(RELATIVE_TIME, "recently").split("\n");
  const lines = linesOf(after);
  const hunks: { removed: string[]; added: string[]; start: number }[] = [];
  let [position, isOpen] = [0, false];
  for (const { added, removed, value } of diffArrays(linesOf(before), lines)) {
    if ((added || removed) && !isOpen) hunks.push({ removed: [], added: [], start: position });
    isOpen = added || removed;
    if (isOpen) hunks.at(-1)?.[added ? "added" : "removed"].push(...value);
    if (!removed) position += value.length;
  }
  return hunks.flatMap(({ start, ...hunk }) => {
    const [removed, added] = [hunk.removed.join("\n"), hunk.added.join("\n")];
    const gained = surplus(wordsOf(added), wordsOf(removed));
    if (gained.length === 0 && surplus(wordsOf(removed), wordsOf(added)).length === 0) return [];
    const context = lines.slice(Math.max(0, start - 2), start + hunk.added.length + 2).join("\n");
    return [{ removed, added, gained, context }];
  });
}

/** Whether nothing but a number took the place of another. */
export function isCounting({ removed, added, gained }: Change): boolean {
  const differing = [...gained, ...surplus(wordsOf(removed), wordsOf(added))];
  return removed !== "" && gained.length > 0 && differing.every((word) => /^\d+$/.test(word));
}

function wordsOf(text: string): string[] {
  return text.replace(CLOCK, " ").match(/\p{L}+|\d+|[\p{So}\p{Sm}](?<!\|)/gu) ?? [];
}

function surplus(words: readonly string[], others: readonly string[]): string[] {
  const left = [...others];
  return words.filter((word) => {
    const index = left.indexOf(word);
    if (index !== -1) left.splice(index, 1);
    return index === -1;
  });
}
