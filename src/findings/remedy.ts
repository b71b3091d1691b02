import type { Advice, PageState } from "../record/formats/blame.ts";
import type { Suspect } from "../score/suspects.ts";

/** What to do about a page: mend its defect, or with no defect, what its state calls for. */
export type Remedy =
  | { code: "correct_fact"; fact: string; instead: string }
  /** `onlyIn` are the surfaces that hold it, all of them off. */
  | { code: "add_fact"; fact: string; onlyIn: readonly string[] }
  | { code: "not_in_llms_txt" | "not_linked_from_home" | PageState };

export const ADVICE: Record<Remedy["code"], Advice> = {
  correct_fact: "rewrite",
  add_fact: "add",
  not_in_llms_txt: "link",
  not_linked_from_home: "link",
  never_fetched: "link",
  fetched_after: "link",
  dead_end: "add",
  cut_short: "rewrite",
  read: "rewrite",
};

/** A fact that the page gets wrong comes before one that it lacks, and that before a missing link. */
export function remedyFor({ defects, state }: Pick<Suspect, "defects" | "state">): Remedy {
  const misstated = defects.find((each) => each.code === "lacks_fact" && each.fact.instead !== undefined);
  const defect = misstated ?? defects[0];
  if (defect?.code !== "lacks_fact") return { code: defect?.code ?? state };
  const { text: fact, instead, surfaces } = defect.fact;
  return instead
    ? { code: "correct_fact", fact, instead }
    : { code: "add_fact", fact, onlyIn: surfaces ?? [] };
}
