import type { TrialEvidence } from "../../record/formats/trial-evidence.ts";

export function trialEvidenceText(evidence: TrialEvidence): string {
  return evidence.by;
}
