import type { Iteration } from "../record/formats/iteration.ts";
import type { Cause } from "../record/formats/review.ts";
import type { Place } from "../record/formats/transcript.ts";
import type { ScoreRow } from "./score-result.ts";

export const NOT_AVAILABLE = "n/a";

export const CAUSE_NAMES: Record<Cause, string> = {
  doc_gap: "doc gap",
  api_legibility: "API legibility",
  agent_error: "agent error",
  unattributed: "unattributed",
};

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

export function dollars(amount: number): string;
export function dollars(amount: number | null): string | undefined;
export function dollars(amount: number | null): string | undefined {
  return amount === null ? undefined : `$${amount.toFixed(amount < 0.1 ? 4 : 2)}`;
}
