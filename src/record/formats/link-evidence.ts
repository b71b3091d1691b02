export interface LinkEvidence {
  by: "link";
}
