import type { CheckResult } from "../record/formats/audit.ts";
import type { Finding } from "../record/formats/finding.ts";

/** What came of one thing that a check looked at: its findings, or the reason why it could not be judged. */
export type CheckedItem<Reason extends string> = readonly Finding[] | Reason;

export function checkResult<Reason extends string>(
  judged: Iterable<CheckedItem<Reason>>,
): CheckResult<Reason> {
  const findings: Finding[] = [];
  const reasons = new Map<Reason, number>();
  let checked = 0;
  for (const each of judged) {
    if (typeof each === "string") reasons.set(each, (reasons.get(each) ?? 0) + 1);
    else {
      checked++;
      for (const finding of each) findings.push(finding);
    }
  }
  return { findings, checked, unchecked: Array.from(reasons, ([code, count]) => ({ code, count })) };
}
