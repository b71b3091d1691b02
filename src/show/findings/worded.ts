import type { FindingEvidence, MergedFinding, WordedFinding } from "../../record/formats/finding.ts";
import { factEvidenceText } from "./fact-sentences.ts";
import { linkEvidenceText } from "./link-sentences.ts";
import { sampleEvidenceText } from "./sample-sentences.ts";
import { sdkEvidenceText } from "./sdk-sentences.ts";
import { specEvidenceText } from "./spec-sentences.ts";
import { trialEvidenceText } from "./trial-sentences.ts";

/** A finding as `--json` gives it. */
export function wordedFinding({ evidence, trials, ...finding }: MergedFinding): WordedFinding {
  return {
    ...finding,
    trials: trials.length,
    evidence: evidence.map((each) => ({ by: each.by, trial: each.trial ?? null, text: evidenceText(each) })),
  };
}

export function evidenceText(evidence: FindingEvidence): string {
  switch (evidence.by) {
    case "spec":
      return specEvidenceText(evidence);
    case "sdk":
      return sdkEvidenceText(evidence);
    case "sample":
      return sampleEvidenceText(evidence);
    case "link":
      return linkEvidenceText(evidence);
    case "fact":
      return factEvidenceText(evidence);
    default:
      return trialEvidenceText(evidence);
  }
}
