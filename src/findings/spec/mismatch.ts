import type { Disagreement, Doubt, Hint, SpecUnchecked } from "../../record/formats/spec-evidence.ts";
import { isContraction } from "./near-name.ts";

/** A disagreement at a line of the text that is being read. */
export interface Mismatch {
  line: number;
  wrong: string | null;
  instead: string | null;
  disagreement: Disagreement;
  doubt?: Doubt;
  hint?: Hint;
}

/** What came of one request or sample: how it disagrees, or why that cannot be said. */
export type Held = readonly Mismatch[] | SpecUnchecked;

/** A doubt that a mismatch has already is the more particular one. */
export function doubted(mismatches: readonly Mismatch[], doubt: Doubt | undefined): Mismatch[] {
  return mismatches.map((each) => ({ ...each, doubt: each.doubt ?? doubt }));
}

/** What to say of a sample's one unknown name, given the names that it leaves out. Only a contraction is sure to be the same. */
export function counterpartAmong(
  name: string,
  required: readonly string[],
  unused: readonly string[] = [],
): Pick<Mismatch, "instead" | "hint"> {
  const [only, other] = required.length > 0 ? required : unused;
  if (only === undefined || other !== undefined) return { instead: null };
  if (required.length > 0 && isContraction(name, only)) return { instead: only };
  return { instead: null, hint: { code: required.length > 0 ? "only_required" : "only_unused", name: only } };
}
