import { quotedList } from "../expectations.ts";
import type { PageText, StepKind } from "../step-kind.ts";
import { plainWords } from "../values.ts";

/** Phrases that the page, or a program's standard output, must show one after the other. */
export const inOrder: StepKind<"inOrder"> = {
  keys: { inOrder: { isEvidence: true, reads: true } },
  expect({ step, output }) {
    const phrases = step.inOrder?.map(String);
    if (!phrases) return undefined;
    // Nothing shows how a program's two streams were interleaved, so only one can have an order.
    const wordsOf = (page: PageText): string => plainWords((output ?? page).text);
    const lacks = (words: string): string[] =>
      phrases.filter((phrase) => !words.includes(plainWords(phrase).trim()));
    return {
      source: "page",
      isPositive: true,
      isMet: (page) => countInOrder(wordsOf(page), phrases) === phrases.length,
      hasTurnedUp: (views) => views.some((view) => lacks(wordsOf(view)).length === 0),
      assess({ views }) {
        const all = views.map(wordsOf);
        if (all.some((words) => countInOrder(words, phrases) === phrases.length))
          return { code: "met", observed: `It showed ${quotedList(phrases)} in that order.` };
        const words = all.findLast((each) => lacks(each).length === 0) ?? all.at(-1) ?? "";
        if (lacks(words).length > 0)
          return { code: "missing", observed: `It never showed ${quotedList(lacks(words))}.` };
        const count = countInOrder(words, phrases);
        return {
          code: "missing",
          observed: `It did not show "${phrases[count]}" after "${phrases[count - 1]}".`,
        };
      },
    };
  },
};

/** How many of the phrases, from the first, follow each other. One stretch of text cannot stand for two. */
function countInOrder(words: string, phrases: readonly string[]): number {
  let from = 0;
  for (const [count, phrase] of phrases.entries()) {
    const wanted = plainWords(phrase).trim();
    const at = words.indexOf(wanted, from);
    if (at === -1) return count;
    from = at + wanted.length;
  }
  return phrases.length;
}
