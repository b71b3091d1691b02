import type { SdkEvidence } from "../../record/formats/sdk-evidence.ts";

export function sdkEvidenceText(evidence: SdkEvidence): string {
  return evidence.by;
}
