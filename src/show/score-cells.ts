import type { Iteration } from "../record/formats/iteration.ts";
import type { Cause } from "../record/formats/review.ts";
import type { ErrorsByCause, ScoreRow, Sources } from "../record/formats/score.ts";
import type { Place } from "../record/formats/transcript.ts";
import { duration } from "../system/text/duration.ts";
import { grouped } from "../system/text/plural.ts";

export const NOT_AVAILABLE = "n/a";

export const CAUSE_NAMES: Record<Cause, string> = {
  doc_gap: "doc gap",
  api_legibility: "API legibility",
  agent_error: "agent error",
  unattributed: "unattributed",
};

interface Column {
  key: keyof Sources;
  title: string;
  /** The figure, then what qualifies it. Null without evidence. */
  lines(row: ScoreRow): (string | false | undefined)[] | null;
  howToFill: string;
}

const FROM_TRANSCRIPT = "pass the agent's transcript with --transcript FILE";

export const COLUMNS: Column[] = [
  {
    key: "time",
    title: "Wall time",
    lines({ time, completion }) {
      if (!time) return null;
      const agent = time.agentMs !== null && atLeast(time.lowerBound, duration(time.agentMs));
      if (time.confirmedMs === null) return [agent, "agent's span only"];
      return [
        duration(time.confirmedMs),
        completion && completion.passed === completion.of ? "to confirmed" : "to the reviewer's stop",
        agent && `agent ${agent}`,
      ];
    },
    howToFill: `${FROM_TRANSCRIPT}, or stop the clock in \`pdesk review\``,
  },
  {
    key: "tokens",
    title: "Tokens",
    lines: ({ tokens }) =>
      tokens && [atLeast(tokens.lowerBound, grouped(tokens.total)), dollars(tokens.costUsd)],
    howToFill: FROM_TRANSCRIPT,
  },
  {
    key: "docs",
    title: "Doc fetches / dead ends",
    lines: ({ docs, incomplete }) =>
      docs && [atLeast(incomplete, `${grouped(docs.fetches)} / ${grouped(docs.deadEnds)}`)],
    howToFill: "name the server's log",
  },
  {
    key: "iterations",
    title: "Iterations",
    lines: (row) =>
      row.iterations === null
        ? null
        : [
            atLeast(row.iterationsLowerBound, grouped(row.iterations)),
            row.sources.errors !== "review" && "by rule",
          ],
    howToFill: FROM_TRANSCRIPT,
  },
  {
    key: "errors",
    title: "Errors by cause",
    lines: ({ errors, iterations }) =>
      errors && [
        causeCounts(errors),
        errors.unattributed > 0 && `${errors.unattributed} unattributed`,
        iterations !== null && iterations > 0 && standing(errors.confirmed, iterations),
      ],
    howToFill: FROM_TRANSCRIPT,
  },
  {
    key: "completion",
    title: "Completion",
    lines: ({ completion }) =>
      completion && [
        `${completion.passed}/${completion.of}`,
        completion.undetermined > 0 && `${completion.undetermined} undetermined`,
        ...completion.outcomes.filter(({ hard }) => hard).map(({ id, status }) => `outcome ${id}: ${status}`),
      ],
    howToFill: "run `pdesk check` on the app, or judge it in `pdesk review`",
  },
];

export function cellOf(column: Column, row: ScoreRow): string[] {
  return column.lines(row)?.filter((line) => typeof line === "string") ?? [NOT_AVAILABLE];
}

/** A line for each way of filling the columns that some row lacks. */
export function howToFill(rows: readonly ScoreRow[]): string[] {
  const lacking = COLUMNS.filter(({ key }) => rows.some((row) => row.sources[key] === null));
  const remedyOf = ({ key, howToFill }: Column): string => {
    const read = rows.every((row) => row.sources[key] !== null || row.transcripts.length > 0);
    if (!read || !howToFill.startsWith(FROM_TRANSCRIPT)) return howToFill;
    return key === "time"
      ? "the transcript has no times; stop the clock in `pdesk review`"
      : "the transcript does not show it; the file that the agent saved shows more than what it printed";
  };
  return Array.from(
    Map.groupBy(lacking, remedyOf),
    ([remedy, columns]) => `n/a in ${columns.map(({ title }) => title).join(", ")}: ${remedy}.`,
  );
}

export function causeCounts({ docGap, apiLegibility, agentError }: ErrorsByCause): string {
  return `${docGap} doc gap / ${apiLegibility} API legibility / ${agentError} agent error`;
}

export function causeText({ cause, confirmed }: Iteration): string {
  if (confirmed) return `${CAUSE_NAMES[cause]} (confirmed)`;
  return cause === "unattributed" ? cause : `${CAUSE_NAMES[cause]} (proposed)`;
}

export function placeText({ file, line, step }: Place): string {
  return `${file}${line !== null ? `, line ${line}` : step !== null ? `, step ${step}` : ""}`;
}

/** A trial's name, with its arm where one log gave several rows. */
export function labelOf(row: ScoreRow, rows: readonly ScoreRow[]): string {
  const shared = rows.some((other) => other !== row && other.trial === row.trial);
  return shared ? `${row.trial} (${row.arm})` : row.trial;
}

export function agentText({ transcripts }: ScoreRow): string | undefined {
  const distinct = (names: string[]): string => [...new Set(names)].join(", ");
  const agents = distinct(
    transcripts.map(({ agent, version }) => [agent, version].filter(Boolean).join(" ")),
  );
  const models = distinct(transcripts.flatMap((file) => file.models));
  return agents ? agents + (models && ` (${models})`) : undefined;
}

export function atLeast(lowerBound: boolean, figure: string): string {
  return lowerBound ? `at least ${figure}` : figure;
}

export function dollars(amount: number | null): string | undefined {
  return amount === null ? undefined : `$${amount.toFixed(amount < 0.1 ? 4 : 2)}`;
}

function standing(confirmed: number, iterations: number): string {
  if (confirmed === iterations) return "confirmed";
  return confirmed === 0
    ? "proposed, not confirmed"
    : `${confirmed} confirmed, ${iterations - confirmed} proposed`;
}
