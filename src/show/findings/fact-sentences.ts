import type { FactEvidence } from "../../record/formats/fact-evidence.ts";

export function factEvidenceText({ fact, similar }: FactEvidence): string {
  return `The scenario needs the page to say "${fact}", and it ${similar ? `says "${similar}"` : "does not"}.`;
}
