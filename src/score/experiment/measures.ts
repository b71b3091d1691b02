import type { Range } from "../../record/formats/figures.ts";
import type { DocsProfile } from "../../record/formats/score.ts";
import {
  type ExactFigure,
  exactDocs,
  exactTokens,
  leastTokens,
  type MeasureKey,
  type RangeFigure,
} from "../measures.ts";
import type { Judged } from "./judge.ts";

/** Reads one number from an attempt. Null where it has none. */
export type NumberOf = (attempt: Judged) => number | null;
export type RangeOf = (attempt: Judged) => (Range & { of: number }) | null;

export const tokensOf: NumberOf = (attempt) => exactTokens(attempt.score?.row.tokens ?? null, attempt);

/** Exact or not. */
export const leastTokensOf: NumberOf = (attempt) => leastTokens(attempt.score?.row.tokens ?? null, attempt);

export function docsOf(attempt: Judged): DocsProfile | null {
  return exactDocs(attempt.score?.row.docs ?? null, attempt);
}

/** How to read a figure of the table from each of the attempts that are `compared`, so that all are measured alike. */
export function numberReaders(
  column: MeasureKey,
  figure: ExactFigure<unknown>,
  compared: readonly Judged[],
): { exact: NumberOf; atLeast: NumberOf } {
  const reader =
    (way: "exact" | "atLeast" | "alternative"): NumberOf =>
    (attempt) =>
      figure[way]?.(attempt.score?.row[column] ?? null, attempt) ?? null;
  const known = (read: NumberOf): number => compared.filter((attempt) => read(attempt) !== null).length;
  const useAlternative = figure.alternative && known(reader("alternative")) > known(reader("exact"));
  const exact = reader(useAlternative ? "alternative" : "exact");
  return { exact, atLeast: figure.atLeast ? reader("atLeast") : exact };
}

export function rangeReader(column: MeasureKey, figure: RangeFigure<unknown>): RangeOf {
  return (attempt) => figure.range(attempt.score?.row[column] ?? null, attempt);
}
