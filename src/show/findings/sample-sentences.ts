import type { SampleEvidence } from "../../record/formats/sample-evidence.ts";

export function sampleEvidenceText(evidence: SampleEvidence): string {
  return evidence.by;
}
