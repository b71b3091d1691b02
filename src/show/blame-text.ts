import type { FailureBlame, PageState } from "../record/formats/blame.ts";

const STATE_NAMES: Record<PageState, string> = {
  never_fetched: "never fetched",
  dead_end: "a dead end on a surface that was off",
  fetched_after: "fetched only after the failure",
  cut_short: "fetched but cut short",
  read: "read",
};

export interface PageName {
  path: string;
  source: string | null;
}

export interface FailureText {
  title: string;
  quote: string | null;
  pages: (PageName & { state: string; detail: string })[];
  notes: string[];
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
    notes: [...readBeforeText(readJustBefore), ...(excused ? [`Laid on no page: ${excused}.`] : [])],
  };
}

export function readBeforeText(paths: readonly string[]): string[] {
  return paths.length > 0 ? [`Read just before: ${paths.join(", ")}`] : [];
}
