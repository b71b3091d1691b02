import type { Finding, MergedFinding } from "../record/formats/finding.ts";

/** One finding for each place, the firmest first. */
export function mergeFindings(findings: readonly Finding[]): MergedFinding[] {
  const firmness = ({ status }: Finding): number => Number(status === "confirmed");
  const sorted = findings.toSorted((a, b) => firmness(b) - firmness(a));
  return [...Map.groupBy(sorted, ({ id }) => id).values()].flatMap(([first, ...others]) =>
    first
      ? {
          ...first,
          evidence: [first, ...others].flatMap(({ evidence }) => evidence),
          ...{ trials: [], recoveryTokens: null, lowerBound: false },
        }
      : [],
  );
}
