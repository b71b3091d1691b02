export interface SdkEvidence {
  by: "sdk";
}
