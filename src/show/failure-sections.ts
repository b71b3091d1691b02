import type { FailureBlame, PageToFix } from "../record/formats/blame.ts";
import type { NotedFailure } from "../record/formats/iteration.ts";
import { count } from "../system/text/plural.ts";
import {
  failureText,
  firstAndRest,
  NO_PAGE,
  type PageName,
  pageToFixText,
  readBeforeText,
} from "./blame-text.ts";
import { causeText, labelOf, placeText } from "./score-cells.ts";
import type { ScoreResult, ScoreRow } from "./score-result.ts";
import type { Section } from "./section.ts";

const MOST_ITEMS = 50;

/** What went wrong and which page is at fault, the answer first. */
export function failureSections(result: ScoreResult): Section[] {
  const { rows } = result;
  const ofEachRow = (title: string, itemsOf: (row: ScoreRow) => string[][]): Section[] =>
    rows.flatMap((row) => listed(rows.length > 1 ? `${title}: ${labelOf(row, rows)}` : title, itemsOf(row)));
  return [
    ...ranking(result),
    ...ofEachRow("Blame", (row) => row.blame?.map(blameLines) ?? []),
    ...ofEachRow("Iterations", ({ iterationList }) =>
      iterationList.map((iteration, index) => [
        `${index + 1}. ${heading(iteration)}`,
        ...failureLines(iteration),
        `Cause: ${causeText(iteration)}.${iteration.cause === iteration.proposal.cause ? ` ${iteration.proposal.evidence}` : ""}`,
      ]),
    ),
    ...ofEachRow("Failures that are no iteration", ({ uncountedFailures }) =>
      uncountedFailures.map((failure) => [
        `${heading(failure)}: ${failure.reason}`,
        ...failureLines(failure),
      ]),
    ),
  ];
}

function ranking({ rows, pagesToFix }: ScoreResult): Section[] {
  const failed = rows.some(({ blame, iterations }) => blame !== null && blame.length + (iterations ?? 0) > 0);
  return failed ? pagesToFixSection(pagesToFix, rows.length) : [];
}

export function pagesToFixSection(pagesToFix: readonly PageToFix[], trials: number): Section[] {
  const title = "Pages to fix";
  if (pagesToFix.length === 0) return trials > 0 ? [{ title, notes: [NO_PAGE] }] : [];
  const [first, rest] = firstAndRest(pagesToFix.map((page, index) => ({ ...page, rank: index + 1 })));
  const linesOf = (page: (typeof first)[number]): string[] => {
    const { impact, advice, remedy, failure, quote, evidence, settle } = pageToFixText(page, trials);
    // The remedies for a missing fact and for a page that was not found open with the advice's own verb.
    const saysAdvice = page.advice === (page.basis === "defect" ? "add" : "link");
    const todo = saysAdvice ? remedy : `${advice}: ${remedy}`;
    const head = [`${page.rank}. ${withSource(page)}: ${impact}`, todo];
    const more = [failure, quote && `"${quote}"`, ...evidence, settle];
    return rest.includes(page) ? head : [...head, ...more.filter((line) => line !== null)];
  };
  return listed(title, [...first, ...rest].map(linesOf));
}

function blameLines(failure: FailureBlame): string[] {
  const { title, pages, notes } = failureText(failure);
  return [title, ...pages.map((page) => `${withSource(page)}: ${page.state}. ${page.detail}`), ...notes];
}

function heading({ activity, place }: NotedFailure): string {
  return `${activity === "api" ? "API call" : activity} at ${placeText(place)}`;
}

function failureLines({ command, quote, note, readJustBefore }: NotedFailure): string[] {
  return [`$ ${command}`, quote, ...readBeforeText(readJustBefore), ...(note ? [`Reviewer: ${note}`] : [])];
}

function withSource({ path, source }: PageName): string {
  return source ? `${path} (${source})` : path;
}

export function listed(title: string, items: string[][]): Section[] {
  const hidden = items.length - MOST_ITEMS;
  const notes = hidden > 0 ? [`${count(hidden, "more", "more")}: see --json.`] : [];
  return items.length > 0 ? [{ title, items: items.slice(0, MOST_ITEMS), notes }] : [];
}
