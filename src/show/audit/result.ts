import type { Audit, CheckCounts, CheckName, UncheckedReasons } from "../../record/formats/audit.ts";
import type { WordedFinding } from "../../record/formats/finding.ts";
import { count, grouped } from "../../system/text/plural.ts";
import { LINK_UNCHECKED } from "../findings/link-sentences.ts";
import { SAMPLE_UNCHECKED } from "../findings/sample-sentences.ts";
import { SDK_UNCHECKED } from "../findings/sdk-sentences.ts";
import { SPEC_UNCHECKED } from "../findings/spec-sentences.ts";
import { wordedFinding } from "../findings/worded.ts";

/** An audit as `--json` gives it, and as every other output draws it. */
export interface AuditResult extends Pick<Audit, "pages" | "copiedAt"> {
  format: 1;
  summary: string;
  findings: WordedFinding[];
  checks: {
    check: CheckName;
    title: string;
    checked: number;
    unchecked: { code: string; count: number; text: string }[];
  }[];
}

/** A reason follows the number of things that it holds for. */
const CHECKS: { [Name in CheckName]: { title: string; reason(code: UncheckedReasons[Name]): string } } = {
  requests: {
    title: "Requests against the API's description",
    reason: (code) =>
      code === "no_openapi"
        ? "with no OpenAPI file to hold them against: give --openapi, or docs.openapi in a scenario"
        : SPEC_UNCHECKED[code],
  },
  sent: { title: "Requests against the test server", reason: (code) => SAMPLE_UNCHECKED[code] },
  sdk: {
    title: "Samples against the SDK",
    reason: (code) => SDK_UNCHECKED[code],
  },
  facts: {
    title: "Facts that the scenario declares",
    reason: (code) =>
      code === "unknown_page"
        ? "on a page that the docs do not have"
        : "on a page of which pdesk lost a part: see `pdesk trace`",
  },
  links: { title: "Links", reason: (code) => LINK_UNCHECKED[code] },
  anchors: { title: "Anchors", reason: (code) => LINK_UNCHECKED[code] },
  pages: { title: "Ways to pages", reason: (code) => LINK_UNCHECKED[code] },
};

export function auditResult(audit: Audit): AuditResult {
  const { pages, copiedAt } = audit;
  const checks = audit.checks.map(wordedCheck);
  const findings = audit.findings.map(wordedFinding);
  return { format: 1, summary: summaryOf(findings, checks, pages), findings, pages, copiedAt, checks };
}

function wordedCheck<Name extends CheckName>(counts: CheckCounts<Name>): AuditResult["checks"][number] {
  const { check, checked } = counts;
  const { title, reason } = CHECKS[check];
  const unchecked = counts.unchecked
    .filter((each) => each.count > 0)
    .toSorted((a, b) => b.count - a.count)
    .map(({ code, count }) => ({ code, count, text: reason(code) }));
  return { check, title, checked, unchecked };
}

export function uncheckedIn({ unchecked }: AuditResult["checks"][number]): number {
  return unchecked.reduce((sum, each) => sum + each.count, 0);
}

function summaryOf(findings: readonly WordedFinding[], checks: AuditResult["checks"], pages: number): string {
  const checkedBy = (names: readonly CheckName[]): number =>
    checks.reduce((sum, { check, checked }) => sum + (names.includes(check) ? checked : 0), 0);
  const checked = checks.reduce((sum, check) => sum + check.checked, 0);
  const left = checks.reduce((sum, check) => sum + uncheckedIn(check), 0);
  const where = count(pages, "page");
  if (checked === 0) return `Nothing in ${where} could be checked, so this says nothing about them.`;
  const confirmed = findings.filter(({ status }) => status === "confirmed").length;
  return [
    `${count(confirmed, "confirmed finding")} and ${count(findings.length - confirmed, "lead")} in ${where}.`,
    `Checks made: ${grouped(checked)}. Not possible: ${grouped(left)}.`,
    checkedBy(["requests", "sent", "sdk"]) === 0 &&
      "No request or code sample was checked, so any of them may be wrong.",
  ]
    .filter(Boolean)
    .join(" ");
}
