import type { Disagreement, Doubt, SpecUnchecked } from "../../record/formats/spec-evidence.ts";

/** A disagreement at a line of the text that is being read. */
export interface Mismatch {
  line: number;
  wrong: string | null;
  instead: string | null;
  disagreement: Disagreement;
  doubt?: Doubt;
}

/** What came of one request or sample: how it disagrees, or why that cannot be said. */
export type Held = readonly Mismatch[] | SpecUnchecked;

/** A doubt that a mismatch has already is the more particular one. */
export function doubted(mismatches: readonly Mismatch[], doubt: Doubt | undefined): Mismatch[] {
  return mismatches.map((each) => ({ ...each, doubt: each.doubt ?? doubt }));
}
