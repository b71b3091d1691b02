import type { FailureBlame } from "../record/formats/blame.ts";
import type { NotedFailure } from "../record/formats/iteration.ts";
import { failureText, type PageName, readBeforeText } from "./blame-text.ts";
import { causeText, labelOf, placeText } from "./score-cells.ts";
import type { ScoreResult, ScoreRow } from "./score-result.ts";
import { listSection, type Section } from "./section.ts";

/** What went wrong in each trial. */
export function failureSections({ rows }: ScoreResult): Section[] {
  const ofEachRow = (title: string, itemsOf: (row: ScoreRow) => string[][]): Section[] =>
    rows.flatMap((row) =>
      listSection(rows.length > 1 ? `${title}: ${labelOf(row, rows)}` : title, itemsOf(row)),
    );
  return [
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
