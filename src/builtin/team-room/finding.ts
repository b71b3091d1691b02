import type { Page } from "playwright-core";
import type { Verdict } from "../../record/formats/check.ts";

const LONGEST_QUOTE = 160;

/** Why a check did not pass. It is thrown, so that a check reads as the steps that a person would take. */
export class Finding extends Error {
  constructor(
    readonly status: Exclude<Verdict, "pass">,
    observed: string,
    /** The tab that shows it. */
    readonly page?: Page,
  ) {
    super(observed);
  }
}

export function failure(observed: string, page?: Page): Finding {
  return new Finding("fail", observed, page);
}

/** For a check that builds on something that another check has found broken. */
export function blocked(reason: string): Finding {
  return new Finding("undetermined", `This cannot be tried, since ${reason}.`);
}

/** What an element showed, for a sentence. A list grows at its end, so the end is kept. */
export function quoted(text: string | null): string {
  if (text === null) return "not displayed";
  if (text === "") return "empty";
  return `"${text.length > LONGEST_QUOTE ? `…${text.slice(-LONGEST_QUOTE)}` : text}"`;
}
