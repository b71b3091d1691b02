import type { MergedFinding } from "../record/formats/finding.ts";
import type { TrialFinding } from "../score/blamed.ts";
import type { TrialScore } from "../score/score-trial.ts";
import { declaredFindings } from "./declared.ts";
import { mergeFindings, type Sighting } from "./merge.ts";
import { supported } from "./partial-pages.ts";
import { withPassages } from "./passages.ts";
import { versionFindings } from "./versions.ts";

/** The findings of some trials, merged and ranked. Each trial's reviewer has the last word on that trial's. */
export function findingsAcross(scores: readonly TrialScore[]): MergedFinding[] {
  const ofVersions = versionFindings(scores);
  const sightings = scores.flatMap((score) => {
    const { found, rulings, spentExact, row, partial } = score;
    const placed = supported([...found, ...ofVersions(score)], partial);
    return [...placed, ...supported(declaredFindings(score, placed), partial)]
      .flatMap((finding) => ruledOn(finding, rulings))
      .map((finding): Sighting => ({ ...finding, trial: row.trial, spentExact }));
  });
  return withPassages(mergeFindings(sightings), scores);
}

function ruledOn(finding: TrialFinding, rulings: TrialScore["rulings"]): TrialFinding[] {
  const { ruling, note = "" } = rulings[finding.id] ?? {};
  if (!ruling) return [finding];
  const evidence = [...finding.evidence, { by: "review", code: "confirmed", note } as const];
  return ruling === "confirmed" ? [{ ...finding, status: "confirmed", evidence }] : [];
}
