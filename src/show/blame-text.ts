import type { Advice, Basis, FailureBlame, PageState, PageToFix } from "../record/formats/blame.ts";
import { nameList } from "../system/text/name-list.ts";
import { count, grouped } from "../system/text/plural.ts";
import { atLeast } from "./score-cells.ts";

const STATE_NAMES: Record<PageState, string> = {
  never_fetched: "never fetched",
  dead_end: "a dead end on a surface that was off",
  fetched_after: "fetched only after the failure",
  cut_short: "fetched but cut short",
  read: "read and still wrong",
};
const ADVICE_NAMES: Record<Advice, string> = { rewrite: "Rewrite", link: "Link", add: "Add" };
const BASIS_NAMES: Record<Basis, string> = {
  defect: "the page has a defect",
  contrast: "another version of it did better",
  reading: "a lead, as no defect is known",
};
const SHOWN_IN_FULL = 3;

export const NO_PAGE = "The evidence names no page.";

export interface PageName {
  path: string;
  source: string | null;
}

/** The words of a ranked page, which the terminal and HTML each lay out. */
export interface PageToFixText {
  impact: string;
  advice: string;
  remedy: string;
  failure: string;
  quote: string | null;
  evidence: string[];
  settle: string | null;
}

export interface FailureText {
  title: string;
  quote: string | null;
  pages: (PageName & { state: string; detail: string })[];
  notes: string[];
}

/** The pages to begin with, and those that can wait. */
export function firstAndRest<Page>(ranked: readonly Page[]): [Page[], Page[]] {
  return [ranked.slice(0, SHOWN_IN_FULL), ranked.slice(SHOWN_IN_FULL)];
}

export function pageToFixText(page: PageToFix, trials: number): PageToFixText {
  const { recoveryTokens: tokens, remedy, failure, quote, evidence, settle } = page;
  const affected = `${count(page.trials.length, "trial")} of ${trials} (${nameList(page.trials, 4)})`;
  const spent =
    tokens === null ? "" : `, ${atLeast(page.lowerBound, grouped(tokens))} tokens spent recovering`;
  return {
    impact: `${affected}${spent}; ${BASIS_NAMES[page.basis]}`,
    advice: ADVICE_NAMES[page.advice],
    failure: `${failure}. The page was ${STATE_NAMES[page.state]}.`,
    quote: quote === failure ? null : quote,
    ...{ remedy, evidence, settle },
  };
}

export function failureText({
  title,
  count: times,
  quote,
  pages,
  readJustBefore,
  excused,
}: FailureBlame): FailureText {
  return {
    title: times > 1 ? `${title} (${times} times)` : title,
    quote: quote === title ? null : quote,
    pages: pages.map(({ path, source, state, detail, defect }) => ({
      ...{ path, source, state: STATE_NAMES[state] },
      detail: defect ? `${detail} ${defect}` : detail,
    })),
    notes: [
      ...(pages.length === 0 ? [NO_PAGE] : []),
      ...readBeforeText(readJustBefore),
      ...(excused ? [`Not ranked: ${excused}.`] : []),
    ],
  };
}

export function readBeforeText(paths: readonly string[]): string[] {
  return paths.length > 0 ? [`Read just before: ${paths.join(", ")}`] : [];
}
