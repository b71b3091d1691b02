import type { LinkEvidence } from "../../record/formats/link-evidence.ts";

export function linkEvidenceText(evidence: LinkEvidence): string {
  return evidence.by;
}
