import type { JudgedOutcome } from "../record/formats/score.ts";
import { grouped } from "../system/text/plural.ts";
import { failureSections } from "./failure-sections.ts";
import { trialFindingsSection } from "./findings/section.ts";
import { logSections } from "./log-sections.ts";
import { COLUMNS, howToFill } from "./measures.ts";
import { reviewSection } from "./review-section.ts";
import { agentText, labelOf, NOT_AVAILABLE } from "./score-cells.ts";
import type { ScoreResult, ScoreRow } from "./score-result.ts";
import type { Section } from "./section.ts";

const NOT_RECORDED = "not recorded";

export function scoreSections(result: ScoreResult): Section[] {
  const { rows } = result;
  const titles = COLUMNS.map(({ title }) => title);
  const beyondLog = rows.some(({ sources }) =>
    Object.values(sources).some((source) => source !== null && source !== "log"),
  );
  const sources = (row: ScoreRow): string[] => COLUMNS.map(({ key }) => row.sources[key] ?? NOT_AVAILABLE);
  const score = rows.map((row) => [
    labelOf(row, rows),
    row.mode ?? NOT_AVAILABLE,
    ...COLUMNS.map((column) => column.cell(row)),
  ]);
  return [
    { title: "Score", table: { head: ["Trial", "Mode", ...titles], rows: score }, notes: howToFill(rows) },
    ...trialFindingsSection(result.findings, rows.length, hasWork(rows)),
    ...byTrial("Sources", titles, rows, (row) => beyondLog && sources(row)),
    ...tokensSection(rows),
    ...outcomesSection(rows),
    ...logSections(rows),
    ...failureSections(result),
    ...peopleSection(rows),
    ...reviewSection(rows.map((row) => ({ ...row, trial: labelOf(row, rows) }))),
  ];
}

/** A log of nothing but docs requests has no work in it that could have met a fault. */
export function hasWork(rows: readonly ScoreRow[]): boolean {
  return rows.some(
    ({ blame, api, completion, transcripts }) =>
      blame && (api?.requests || completion || transcripts.length > 0),
  );
}

export function tokensSection(rows: readonly ScoreRow[]): Section[] {
  return byTrial(
    "Tokens",
    ["Input", "Cache write", "Cache read", "Output", "Total"],
    rows,
    ({ tokens }) =>
      tokens && [tokens.input, tokens.cacheWrite, tokens.cacheRead, tokens.output, tokens.total].map(grouped),
  );
}

export function peopleSection(rows: readonly ScoreRow[]): Section[] {
  return byTrial("Who", ["Agent", "Built by", "Run by", "Judged by"], rows, (row) => {
    const { built, ran, judged } = row.people;
    const checked = row.sources.completion?.includes("check") ? "pdesk check" : null;
    const cells = [agentText(row), built, ran, [judged, checked].filter(Boolean).join("; ")];
    return (row.completion !== null || cells.some(Boolean)) && cells.map((cell) => cell || NOT_RECORDED);
  });
}

/** Each outcome, as each trial with a judgement had it. */
export function outcomeTable(rows: readonly ScoreRow[]): {
  head: string[];
  lines: { name: string; cells: (JudgedOutcome | undefined)[] }[];
} {
  const judged = rows.filter(({ completion }) => completion !== null);
  const byName = judged.map(
    ({ completion, task }) =>
      new Map(completion?.outcomes.map((outcome) => [outcomeName({ ...outcome, task }), outcome])),
  );
  const names = new Set(byName.flatMap((outcomes) => [...outcomes.keys()]));
  return {
    head: ["Outcome", ...judged.map((row) => labelOf(row, rows))],
    lines: Array.from(names, (name) => ({ name, cells: byName.map((outcomes) => outcomes.get(name)) })),
  };
}

function outcomesSection(rows: readonly ScoreRow[]): Section[] {
  const { head, lines } = outcomeTable(rows);
  const cells = lines.map(({ name, cells }) => [
    name,
    ...cells.map((outcome) => (outcome ? `${outcome.status} (${outcome.judge ?? "not judged"})` : "")),
  ]);
  return cells.length > 0 ? [{ title: "Outcomes", table: { head, rows: cells } }] : [];
}

export function outcomeName({
  task,
  id,
  title,
  hard,
}: {
  task?: string;
  id: number;
  title: string;
  hard: boolean;
}): string {
  return `${task === undefined ? "" : `${task}: `}${id}. ${title}${hard ? " (hard)" : ""}`;
}

export function reviewersCaveats(rows: readonly ScoreRow[]): string[] {
  return rows.flatMap((row) => row.caveats.map((caveat) => `${labelOf(row, rows)}: ${caveat}`));
}

/** A table with a line for each trial that has one. */
function byTrial(
  title: string,
  head: string[],
  rows: readonly ScoreRow[],
  cellsOf: (row: ScoreRow) => string[] | false | null,
): Section[] {
  const lines = rows.flatMap((row) => {
    const cells = cellsOf(row);
    return cells ? [[labelOf(row, rows), ...cells]] : [];
  });
  return lines.length > 0 ? [{ title, table: { head: ["Trial", ...head], rows: lines } }] : [];
}
