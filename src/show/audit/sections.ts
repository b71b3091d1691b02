import { grouped } from "../../system/text/plural.ts";
import { findingsSection } from "../findings/section.ts";
import { sectionsAsMarkdown } from "../markdown.ts";
import type { Section } from "../section.ts";
import { sectionForTerminal } from "../terminal.ts";
import { type AuditResult, uncheckedIn } from "./result.ts";

/** The summary comes last, where a long list leaves it on the screen. */
export function auditForTerminal(result: AuditResult): string {
  return [...auditSections(result).map(sectionForTerminal), result.summary].join("\n\n");
}

export function auditAsMarkdown(result: AuditResult): string {
  return `${result.summary}\n\n${sectionsAsMarkdown(auditSections(result))}`;
}

function auditSections({ findings, checks, copiedAt }: AuditResult): Section[] {
  const met = checks.filter(({ checked, unchecked }) => checked > 0 || unchecked.length > 0);
  const rows = met.map((check) => [check.title, grouped(check.checked), grouped(uncheckedIn(check))]);
  const reasons = met
    .filter(({ unchecked }) => unchecked.length > 0)
    .map(({ title, unchecked }) => [
      title,
      ...unchecked.map(({ count, text }) => `${grouped(count)} ${text}`),
    ]);
  const copy = `The pages are the scenario's snapshot of ${copiedAt?.slice(0, 10)}. \`pdesk init DIR --refresh\` takes it again.`;
  return [
    findingsSection(findings, "None in what was checked."),
    {
      title: "What was checked",
      table: rows.length > 0 ? { head: ["Check", "Checked", "Not checked"], rows } : undefined,
      notes: [
        ...(rows.length > 0 ? [] : ["pdesk found no request, sample or link."]),
        ...(copiedAt ? [copy] : []),
      ],
    },
    ...(reasons.length > 0 ? [{ title: "What was not checked", items: reasons }] : []),
  ];
}
