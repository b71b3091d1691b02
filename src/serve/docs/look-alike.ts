import { distance } from "fastest-levenshtein";
import type { Page } from "./corpus.ts";
import { textOfHtml } from "./html-reading.ts";
import { safeHtml } from "./source/safe-html.ts";

const WORD = /[\p{L}\p{N}_]+/gu;
/** The share of a fact's letters that may differ. */
const MOST_CHANGED = 1 / 3;
/** Below this, too many words are alike by chance. Above it, a fact is a passage and has no one wrong form. */
const LENGTHS = { least: 5, most: 80 };
const MOST_WORDS = 20_000;

/**
 * What a page says in place of a fact that it lacks: `14 days` for `21 days`, or `dueOn_gte` for `dueOn_lte`.
 * `isKnown` tells the phrases that have a meaning of their own, such as a neighbouring field.
 */
export function lookAlike(
  page: Pick<Page, "markdown">,
  fact: string,
  isKnown: (phrase: string) => boolean,
): string | undefined {
  const wanted: string[] = fact.toLowerCase().match(WORD) ?? [];
  const goal = wanted.join(" ");
  if (goal.length < LENGTHS.least || goal.length > LENGTHS.most) return undefined;
  const text = textOfHtml(safeHtml(page.markdown()));
  const words = text.matchAll(WORD).take(MOST_WORDS).toArray();

  let best: string | undefined;
  let allowed = Math.floor(goal.length * MOST_CHANGED);
  for (const [at, first] of words.entries()) {
    for (let size = Math.max(1, wanted.length - 2); size <= wanted.length; size++) {
      const run = words.slice(at, at + size);
      const said = run.map(([word]) => word.toLowerCase());
      const phrase = said.join(" ");
      // Part of the fact, as `returned` is of `returnedOn`, does not contradict it.
      if (goal.includes(phrase) || Math.abs(phrase.length - goal.length) > allowed) continue;
      if (wanted.length > 1 && !said.some((word) => wanted.includes(word))) continue;
      const changes = distance(phrase, goal);
      if (changes > allowed) continue;
      const last = run.at(-1) ?? first;
      const written = text.slice(first.index, last.index + last[0].length);
      if (isKnown(written)) continue;
      best = written;
      allowed = changes - 1;
    }
  }
  return best;
}
