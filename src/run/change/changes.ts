import { linesOf, placeAt } from "../../findings/place.ts";
import type { Edit, FixChange, LeftOut } from "../../record/formats/change.ts";
import type { MergedFinding } from "../../record/formats/finding.ts";
import { writtenTexts } from "../../serve/docs/written-text.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import type { SourceFile } from "./edits.ts";

/** `gone` are those whose line has changed since their trial. `leads` counts the audit's guesses that no trial bears on. */
export interface ToMend {
  findings: MergedFinding[];
  gone: ReadonlySet<MergedFinding>;
  leads: number;
}

/** Each confirmed finding of the audit, and each finding that a trial met. */
export function findingsToMend(
  scenario: LoadedScenario,
  audited: readonly MergedFinding[],
  ofTrials: readonly MergedFinding[],
): ToMend {
  const inAudit = new Map(audited.map((finding) => [finding.id, finding]));
  const texts = new Map(writtenTexts(scenario.corpus).map((text) => [text.source, text]));
  const gone = new Set<MergedFinding>();
  const met = ofTrials.filter(saysWhatIsWrong).map((finding) => {
    const own = inAudit.get(finding.id);
    if (own) return joined(own, finding);
    const text = texts.get(finding.source);
    if (!text || finding.line === null) return finding;
    const at = linesOf(text).findIndex((_, index) => placeAt(text, index + 1).id === finding.id);
    if (at === -1) gone.add(finding);
    return at === -1 ? finding : { ...finding, line: at + 1 };
  });
  const ids = new Set(met.map(({ id }) => id));
  const others = audited.filter(({ id }) => !ids.has(id));
  return {
    findings: [...met, ...others.filter(({ status }) => status === "confirmed")],
    gone,
    leads: others.filter(({ status }) => status === "lead").length,
  };
}

/**
 * Findings with the same wrong words and the same remedy make one change. One that cannot be patched, or that needs a
 * writer, does not hold back those that the evidence spells out.
 */
export function changesFor(
  { findings: all, gone }: ToMend,
  evident: ReadonlyMap<MergedFinding, Edit>,
  fileOf: (source: string | null) => SourceFile | LeftOut,
): FixChange[] {
  const refusalOf = (finding: MergedFinding): LeftOut | undefined => {
    const file = fileOf(finding.source);
    return gone.has(finding) ? { code: "already_changed" } : "code" in file ? file : undefined;
  };
  const causeOf = (finding: MergedFinding): string | MergedFinding => {
    const { status, wrong, instead } = finding;
    const way = refusalOf(finding)?.code ?? evident.has(finding);
    return wrong === null ? finding : JSON.stringify([status, wrong, instead, way]);
  };
  const changes = [...Map.groupBy(all, causeOf).values()].map((findings): FixChange => {
    const [leftOut] = findings.map(refusalOf);
    const edits = findings.flatMap((finding) => evident.get(finding) ?? []);
    const by = edits.length > 0 ? "evidence" : null;
    return { findings, by, verdict: "consistent", edits, clearsAudit: false, leftOut };
  });
  const isConfirmed = ({ findings }: FixChange): number => Number(findings[0]?.status === "confirmed");
  return changes.sort((a, b) => isConfirmed(b) - isConfirmed(a));
}

/** That a failed task lists a page says nothing of what to write there. */
function saysWhatIsWrong({ evidence }: MergedFinding): boolean {
  return evidence.some((each) => each.by !== "error" || each.code !== "page_needed");
}

/** The audit has today's line. What a trial saw working is believed before the audit's nearest name. */
function joined(audited: MergedFinding, met: MergedFinding): MergedFinding {
  const { wrong, instead } =
    [met, audited].find((each) => each.wrong !== null && each.instead !== null) ?? met;
  const status = audited.status === "confirmed" ? audited.status : met.status;
  const evidence = [...met.evidence.filter(({ by }) => by !== "spec"), ...audited.evidence];
  return {
    ...met,
    line: audited.line,
    page: audited.page,
    alsoOn: audited.alsoOn,
    status,
    wrong,
    instead,
    evidence,
  };
}
