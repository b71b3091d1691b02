import type { Gate } from "../record/formats/change.ts";
import type { WordedFinding } from "../record/formats/finding.ts";
import { nameList } from "../system/text/name-list.ts";
import { count } from "../system/text/plural.ts";
import { obstacleText, spentText, taskChangesSection, type Writeup } from "./change.ts";
import { findingsSection } from "./findings/section.ts";
import { wordedFinding } from "./findings/worded.ts";

/** A comment on a pull request is read at a glance. */
const MOST_FINDINGS = 10;

/** A gate as `--json` gives it. */
export interface GateResult extends Omit<Gate, "findings" | "obstacles"> {
  format: 1;
  summary: string;
  findings: WordedFinding[];
  obstacles: { code: string; text: string }[];
}

export function gateResult(gate: Gate): GateResult {
  return {
    format: 1,
    summary: summaryOf(gate),
    ...gate,
    findings: gate.findings.map(wordedFinding),
    obstacles: gate.obstacles.map((each) => ({ code: each.code, text: obstacleText(each) })),
  };
}

function summaryOf({ verdict, findings, tasks, changed }: Gate): string {
  if (verdict === "unfinished") return "Unfinished: this change has not been judged.";
  if (verdict === "pass")
    return changed.length === 0 ? "No harm found: no page has changed." : "No harm found.";
  const faults = findings.filter(({ status }) => status === "confirmed").length;
  const worse = tasks.filter((task) => task.verdict === "harm").map(({ task }) => task);
  const harms = [
    faults > 0 && `adds ${count(faults, "confirmed finding")}`,
    worse.length > 0 && `makes agents fail at ${nameList(worse, 3)}`,
  ];
  return `Harm found: this change ${harms.filter(Boolean).join(", and ")}.`;
}

export function gateWriteup(result: GateResult): Writeup {
  const { summary, base, changed, findings, mended, old, arm, tasks, untouched, spent, obstacles } = result;
  const found = { ...findingsSection(findings, "", 0, MOST_FINDINGS), title: "New findings" };
  const since = base.commit.slice(0, 7) + (base.commit.startsWith(base.ref) ? "" : ` (${base.ref})`);
  const hasLeads = findings.some(({ status }) => status === "lead");
  const notRun =
    tasks.length === 0 && obstacles.length === 0
      ? "The change touches no task."
      : `Not touched, so not run: ${nameList(untouched, 5)}.`;
  const facts = [
    changed.length > 0 && `Changed since ${since}: ${nameList(changed, 5)}.`,
    hasLeads && "A lead is a guess, and does not fail the gate.",
    mended > 0 && `It mends ${count(mended, "confirmed finding")}.`,
    old > 0 && `It leaves ${count(old, "older finding")}, which ${old === 1 ? "does" : "do"} not count.`,
    arm === null ? "No agent was run, so only the audit judged it." : untouched.length > 0 && notRun,
    spentText(spent),
  ];
  return {
    headline: summary,
    opening: obstacles.map(({ text }) => text),
    sections: [...(findings.length > 0 ? [found] : []), ...taskChangesSection(tasks, arm)],
    closing: facts.filter((fact) => fact !== false),
  };
}
