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
    group: Bun.SHA256.hash(
      JSON.stringify([finding.status, finding.kind, finding.instead, evidence.map(causeOf)]),
      "hex",
    ).slice(0, 12),
    evidence: evidence.map((each) => ({ by: each.by, trial: each.trial ?? null, text: evidenceText(each) })),
  };
}

/** A gap in the OpenAPI file is the same in every operation, and with every example id. */
function causeOf(evidence: FindingEvidence): object {
  if (evidence.by !== "spec") return evidence;
  if (evidence.code === "no_path")
    return { ...evidence, request: evidence.request.replace(/(?<=\/)(?!v\d)[^/\d]{0,40}\d[^/]*/g, "") };
  return { ...evidence, operation: undefined };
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
