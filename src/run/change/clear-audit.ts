import { addedFindings, faultsIn } from "../../findings/added.ts";
import type { Edit, FixChange, LeftOut } from "../../record/formats/change.ts";
import type { MergedFinding } from "../../record/formats/finding.ts";

/**
 * Leaves out each change that does not clear its findings in `audit`, or that adds one. All are audited together, and
 * split in halves only while something is added, so a sound patch takes one audit.
 */
export async function clearAudit(
  changes: readonly FixChange[],
  before: readonly MergedFinding[],
  findingsWith: (edits: readonly Edit[]) => Promise<MergedFinding[] | undefined>,
): Promise<void> {
  const audited = new Map(before.map((finding) => [finding.id, finding]));
  const accepted: FixChange[] = [];
  const leaveOut = (change: FixChange, leftOut: LeftOut): void =>
    void Object.assign(change, { verdict: "not_patched", leftOut });

  async function accept(some: readonly FixChange[]): Promise<void> {
    const [first] = some;
    if (!first) return;
    const after = await findingsWith([...accepted, ...some].flatMap(({ edits }) => edits));
    const [added] = after ? addedFindings(before, after) : [];
    if (!after || added) {
      if (some.length === 1)
        return leaveOut(first, added ? { code: "adds_finding", finding: added } : { code: "breaks_docs" });
      await accept(some.slice(0, some.length >> 1));
      return await accept(some.slice(some.length >> 1));
    }

    const cleared = new Map(addedFindings(after, before).map((each) => [each.id, faultsIn(each)]));
    const stays = ({ id }: MergedFinding): boolean => {
      const finding = audited.get(id);
      return finding !== undefined && (cleared.get(id) ?? 0) < faultsIn(finding);
    };
    const failed = some.filter(({ findings }) => findings.some(stays));
    for (const change of failed) leaveOut(change, { code: "not_cleared" });
    if (failed.length > 0) return await accept(some.filter((change) => !failed.includes(change)));
    for (const change of some)
      change.clearsAudit = change.findings.some(({ id }) => audited.get(id)?.status === "confirmed");
    accepted.push(...some);
  }
  await accept(changes);
}
