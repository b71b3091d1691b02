import type { Verdict } from "../../record/formats/check.ts";
import { completionOf } from "../completion.ts";
import type { Judged } from "./judge.ts";

/**
 * An attempt with only what may be concluded from it. A contaminated one might have gone either way without what it
 * saw, so all of it is undetermined; dropping it would bias the rate. What failed in an undetermined one is in doubt too.
 */
export function withDoubts(attempt: Judged): Judged {
  const { row, status, score } = attempt;
  // Discovery enters no rate, and words its own contamination.
  if (status === "void" || row.discovery) return attempt;
  const isContaminated = (row.contamination?.length ?? 0) > 0;
  if (!isContaminated && status !== "undetermined") return attempt;

  const doubted = (verdict: Verdict): Verdict =>
    isContaminated || verdict === "fail" ? "undetermined" : verdict;
  const inDoubt = <Item extends { status: Verdict }>(item: Item): Item => ({
    ...item,
    status: doubted(item.status),
  });
  const outcomes = score?.row.completion?.outcomes ?? [];
  const failed = new Set(outcomes.flatMap((outcome) => (outcome.status === "fail" ? outcome.id : [])));
  const blamed = isContaminated
    ? []
    : (score?.blamed.filter(({ outcome }) => outcome === null || !failed.has(outcome)) ?? []);
  const open = {
    ...attempt,
    row: { ...row, checks: row.checks?.map(inDoubt) },
    score: score && {
      ...{ ...score, blamed },
      row: {
        ...score.row,
        completion: completionOf(outcomes.map(inDoubt)).completion,
      },
    },
  };
  if (!isContaminated) return open;
  const repairs = row.repairs && { ...row.repairs, firstPass: doubted("pass"), final: doubted("pass") };
  return {
    ...open,
    row: { ...open.row, repairs },
    status: "undetermined",
    reviewed: false,
    contaminated: status,
  };
}
