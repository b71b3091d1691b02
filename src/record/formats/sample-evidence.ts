export interface SampleEvidence {
  by: "sample";
}
