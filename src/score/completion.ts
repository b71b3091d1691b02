import type { Completion, JudgedOutcome } from "../record/formats/score.ts";
import type { Evidence } from "./evidence.ts";

/** Every outcome of a trial, judged or not. A person's review overrides `check`. */
export function outcomesOf({
  coverage,
  check,
  review,
}: Pick<Evidence, "coverage" | "check" | "review">): JudgedOutcome[] {
  const declared = coverage?.outcomes ?? [];
  const checked = check?.checks.map(({ id, name }) => ({ id, title: name, hard: false })) ?? [];
  const all = [...declared, ...checked.filter(({ id }) => !declared.some((outcome) => outcome.id === id))];
  return all.map(({ id, title, hard }): JudgedOutcome => {
    const marked = review?.outcomes[id];
    const found = check?.checks.find((each) => each.id === id);
    if (marked?.status) return { id, status: marked.status, judge: "review", title, hard, note: marked.note };
    if (found) return { id, status: found.status, judge: "check", title, hard, note: found.observed };
    return { id, status: "undetermined", judge: null, title, hard, note: marked?.note ?? "" };
  });
}

export function completionOf(outcomes: JudgedOutcome[]): {
  completion: Completion | null;
  source: "check" | "review" | "check+review" | null;
} {
  const by = (who: JudgedOutcome["judge"]): boolean => outcomes.some(({ judge }) => judge === who);
  const source = by("check") ? (by("review") ? "check+review" : "check") : by("review") ? "review" : null;
  const that = (wanted: JudgedOutcome["status"]): number =>
    outcomes.filter(({ status }) => status === wanted).length;
  return {
    completion: source && {
      passed: that("pass"),
      undetermined: that("undetermined"),
      of: outcomes.length,
      outcomes,
    },
    source,
  };
}
