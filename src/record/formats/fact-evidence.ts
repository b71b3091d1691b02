/** The scenario says that the page holds a fact, and it does not. `similar` is what it says that is nearly the same. */
export interface FactEvidence {
  by: "fact";
  fact: string;
  similar?: string;
}
