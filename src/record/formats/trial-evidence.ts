export interface TrialEvidence {
  by: "traffic";
}
