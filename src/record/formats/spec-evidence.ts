export interface SpecEvidence {
  by: "spec";
}
