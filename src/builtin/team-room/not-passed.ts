import type { Page } from "playwright-core";
import { fail, undetermined, type Verdict } from "../../grade/verdict.ts";

const LONGEST_QUOTE = 160;

/** Ends a check that does not pass. It is thrown, so that a check reads as the steps that a person would take. */
export class NotPassed extends Error {
  constructor(
    readonly verdict: Verdict,
    /** The tab that shows it. */
    readonly page?: Page,
  ) {
    super(verdict.observed);
  }
}

export function failure(observed: string, page?: Page): NotPassed {
  return new NotPassed(fail(observed), page);
}

export function undecided(observed: string): NotPassed {
  return new NotPassed(undetermined(observed));
}

/** For a check that builds on something that another check has found broken. */
export function blocked(reason: string): NotPassed {
  return undecided(`This cannot be tried, since ${reason}.`);
}

/** What an element showed, for a sentence. A list grows at its end, so the end is kept. */
export function shownValue(text: string | null): string {
  if (text === null) return "not displayed";
  if (text === "") return "empty";
  return `"${text.length > LONGEST_QUOTE ? `…${text.slice(-LONGEST_QUOTE)}` : text}"`;
}
