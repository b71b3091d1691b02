import type { Fix, FixChange, LeftOut } from "../record/formats/change.ts";
import type { WordedFinding } from "../record/formats/finding.ts";
import { nameList } from "../system/text/name-list.ts";
import { count, grouped } from "../system/text/plural.ts";
import { oneLine, shortened } from "../system/text/short-text.ts";
import { obstacleText, spentText, taskChangesSection, type Writeup } from "./change.ts";
import { findingText, placeText } from "./findings/section.ts";
import { evidenceText, wordedFinding } from "./findings/worded.ts";
import type { Section } from "./section.ts";

const MOST_CHANGES = 30;
const MOST_LINES = 4;
const LONGEST_LINE = 200;

const VERDICTS: Record<FixChange["verdict"], string> = {
  proven: "proven",
  consistent: "consistent with the evidence",
  not_helpful: "not helpful, and left out",
  not_patched: "not patched",
};

const REASONS: Record<Exclude<LeftOut["code"], "adds_finding" | "harm">, string> = {
  needs_agent: "The evidence does not spell out the edit. With --agent, an agent writes it.",
  no_source:
    "It is in no source file: pdesk makes that page from the OpenAPI file, or copied it from a site.",
  outside_docs: "Its file lies outside the docs folder, where the patch cannot reach.",
  not_text: "Its file is not UTF-8 text with ordinary line ends.",
  already_changed: "The line has been changed since the trial.",
  over_limit: "The agent has written as many changes as one fix takes. Apply these, and run it again.",
  no_edit: "The agent changed nothing.",
  writer_failed: "The agent did not finish writing.",
  budget: "The budget ran out first.",
  too_long: "The agent rewrote more than the finding calls for.",
  overlaps: "An earlier change edits the same lines.",
  pastes_answer:
    "Refused: it copies a task's request, its reference app or what its evidence looks for into the docs.",
  not_cleared: "The audit still has the finding after the edit.",
  breaks_docs: "The docs cannot be read after the edit.",
  no_better: "Fresh attempts went no better with it.",
};

/** A fix as `--json` gives it. */
export interface FixResult extends Omit<Fix, "changes" | "obstacles"> {
  format: 1;
  summary: string;
  changes: (Omit<FixChange, "findings" | "leftOut"> & {
    findings: WordedFinding[];
    leftOut: string | null;
    reason: string;
  })[];
  obstacles: { code: string; text: string }[];
}

export function fixResult(fix: Fix): FixResult {
  return {
    format: 1,
    summary: summaryOf(fix),
    ...fix,
    changes: fix.changes.map((change) => ({
      ...change,
      findings: change.findings.map(wordedFinding),
      leftOut: change.leftOut?.code ?? null,
      reason: reasonOf(change, fix),
    })),
    obstacles: fix.obstacles.map((each) => ({ code: each.code, text: obstacleText(each) })),
  };
}

function summaryOf({ changes, obstacles }: Fix): string {
  const many = (verdict: FixChange["verdict"]): number =>
    changes.filter((change) => change.verdict === verdict).length;
  const kept = many("proven") + many("consistent");
  const parts = (["proven", "consistent"] as const).flatMap((each) =>
    many(each) > 0 ? `${grouped(many(each))} ${VERDICTS[each]}` : [],
  );
  return [
    obstacles.length > 0 && "Unfinished.",
    changes.length === 0 && "There is nothing to fix.",
    changes.length > 0 &&
      (kept === 0
        ? "The patch is empty."
        : `The patch has ${count(kept, "change")}: ${parts.join(", and ")}.`),
    changes.length > kept && `Left out: ${grouped(changes.length - kept)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function reasonOf({ by, verdict, leftOut, clearsAudit, rerun }: FixChange, { arm, obstacles }: Fix): string {
  const tried =
    rerun &&
    rerun.before.of > 0 &&
    rerun.after.of > 0 &&
    `In fresh attempts, ${rerun.before.troubled} of ${rerun.before.of} ran into it or failed without the patch, and ${rerun.after.troubled} of ${rerun.after.of} with it.`;
  if (leftOut) return [leftOutText(leftOut), tried].filter(Boolean).join(" ");
  const untried =
    arm === null
      ? "No agent has tried it."
      : obstacles.length > 0
        ? "It was not tried."
        : "No task reads its pages.";
  return [
    by === "agent" ? "An agent wrote it." : "The evidence spells it out.",
    clearsAudit ? "It clears the finding in the audit, and adds none." : "It adds no finding to the audit.",
    tried || untried,
    tried && (verdict === "proven" ? "That is more than chance." : "That is no proof."),
  ]
    .filter(Boolean)
    .join(" ");
}

function leftOutText(leftOut: LeftOut): string {
  if (leftOut.code === "harm")
    return `With the patch, agents failed more often at ${leftOut.task}, which reads this page.`;
  if (leftOut.code !== "adds_finding") return REASONS[leftOut.code];
  const [evidence] = leftOut.finding.evidence;
  return `The edit adds a finding at ${placeText(leftOut.finding)}. ${evidence ? evidenceText(evidence) : ""}`.trim();
}

export function fixWriteup({ summary, changes, leads, tasks, arm, spent, obstacles }: FixResult): Writeup {
  const numbered = changes.map((change, index) => ({ ...change, number: index + 1 }));
  const section = (title: string, some: typeof numbered): Section[] => {
    const items = some.slice(0, MOST_CHANGES).map(({ number, verdict, findings, edits, reason }) => {
      const [first] = edits;
      const shown = (label: string, lines: readonly string[] = []): string[] =>
        lines
          .filter((line) => line.trim() !== "")
          .slice(0, MOST_LINES)
          .map((line) => `${label}: ${shortened(oneLine(line), LONGEST_LINE)}`);
      return [
        `${number}. ${nameList(findings.map(placeText), 3)} (${VERDICTS[verdict]})`,
        ...shown("Was", first?.removed ?? findings.slice(0, 1).flatMap(({ quote }) => quote ?? [])),
        ...shown("Now", first?.added),
        ...findings.slice(0, 1).flatMap((finding) => findingText(finding).evidence.slice(0, 2)),
        reason,
      ];
    });
    const notes =
      some.length > items.length ? [`${grouped(some.length - items.length)} more: see --json.`] : [];
    return items.length > 0 ? [{ title, items, notes }] : [];
  };
  return {
    headline: summary,
    opening: obstacles.map(({ text }) => text),
    sections: [
      ...section(
        "In the patch",
        numbered.filter(({ leftOut }) => leftOut === null),
      ),
      ...section(
        "Left out",
        numbered.filter(({ leftOut }) => leftOut !== null),
      ),
      ...taskChangesSection(tasks, arm),
    ],
    closing: [
      ...(leads > 0 ? [`The audit also has ${count(leads, "lead")}, which a fix leaves alone.`] : []),
      spentText(spent),
    ],
  };
}
