import type { SpecEvidence } from "../../record/formats/spec-evidence.ts";

export function specEvidenceText(evidence: SpecEvidence): string {
  return evidence.by;
}
