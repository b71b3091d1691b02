import type { CompareData } from "../../score/experiment/compare.ts";
import type { Comparison } from "../../score/experiment/comparison-format.ts";
import { comparisonsIn } from "../../score/experiment/report.ts";
import { printable } from "../../system/text/printable.ts";
import { armClientsSection, comparedClientsSection } from "../clients.ts";
import { columnsSection, outcomesSection, repairsSection, uptakeSection } from "../column-sections.ts";
import { trialFindingsSection } from "../findings/section.ts";
import { literal, pageAsMarkdown } from "../markdown.ts";
import { masked } from "../masked.ts";
import { reviewSection } from "../review-section.ts";
import type { Section } from "../section.ts";
import { sectionForTerminal } from "../terminal.ts";
import {
  contrastsSection,
  pairedTasksSections,
  promotionSection,
  ratesSections,
  rerunSection,
  verdictLines,
} from "./comparison-sections.ts";
import { differencesSection } from "./differences.ts";
import { helpedSection } from "./helped.ts";
import { type Addendum, comparisonAsJson, type Report, reportAsJson } from "./json.ts";
import {
  gridSections,
  hintSections,
  passHatKSection,
  reliabilitySection,
  remarkSections,
} from "./report-sections.ts";
import { runSection } from "./run-section.ts";
import { reasonText } from "./sentences.ts";
import { summaryOf } from "./summary.ts";
import { effortByTaskSection, effortSection, tasksSection } from "./task-sections.ts";
import { warningTexts } from "./warnings.ts";

/** What a terminal and Markdown both show. `verdict` is one plain sentence for each arm against the control. */
interface Page {
  verdict: string[];
  sections: Section[];
}

export function reportForTerminal(report: Report, addendum: Addendum): string {
  return `${detailsForTerminal(report, addendum)}\n\n${summaryForTerminal(report)}`;
}

/** The report without its four answers. */
export function detailsForTerminal(report: Report, addendum: Addendum): string {
  return forTerminal(reportPage(report, addendum));
}

export function summaryForTerminal(report: Report): string {
  return summaryOf(report)
    .map(({ question, answer }) => sectionForTerminal({ title: question, notes: [answer] }))
    .join("\n");
}

export function reportAsMarkdown(report: Report, addendum: Addendum): string {
  const answers = summaryOf(report).map(({ question, answer }) => `**${question}** ${literal(answer)}`);
  const details = pageAsMarkdown({
    ...reportPage(report, addendum),
    warnings: warningTexts(report.warnings),
  });
  return [...answers, "## The statistics", details].join("\n\n");
}

export function comparisonForTerminal(data: CompareData): string {
  return forTerminal(comparisonPage(data));
}

export function comparisonAsMarkdown(data: CompareData): string {
  return pageAsMarkdown({ ...comparisonPage(data), warnings: warningTexts(data.warnings) });
}

/** The verdict comes last, beside the prompt. Warnings are the caller's to print. */
function forTerminal({ verdict, sections }: Page): string {
  return [...sections.map(sectionForTerminal), verdict.map(printable).join("\n")].join("\n\n");
}

function reportPage(report: Report, addendum: Addendum): Page {
  const result = reportAsJson(report);
  const { arms, comparisons } = result;
  const sections = [
    ...result.runs.flatMap(runSection),
    ...gridSections(result),
    ...trialFindingsSection(masked(result.findings), result.trialsWithDocs, result.trialsWithDocs > 0),
    ...effortSection(result),
    ...differencesSection(comparisonsIn(report)),
    ...(arms.length > 0 ? reliabilitySection(arms) : []),
    ...passHatKSection(arms),
    ...tasksSection(arms, result.tasks, result),
    ...effortByTaskSection(result.tasks),
    ...repairsSection(arms),
    ...columnsSection(arms),
    ...outcomesSection(arms),
    ...uptakeSection(arms),
    ...helpedSection(comparisons),
    ...armClientsSection(arms),
    ...remarkSections(arms),
    ...reviewSection(report.reviews),
    ...hintSections(result.hints),
    ...comparisons.flatMap((each) => [
      verdictSection(each),
      ...rerunSection(each),
      ...contrastsSection(each),
    ]),
    ...addendum.sections,
  ];
  return { verdict: [...result.sentences, ...addendum.sentences], sections };
}

function comparisonPage(data: CompareData): Page {
  const comparison = comparisonAsJson(data);
  const sections = [
    verdictSection(comparison),
    ...comparison.runs.flatMap(runSection),
    ...differencesSection([data.comparison]),
    ...ratesSections(comparison),
    ...pairedTasksSections(comparison),
    ...contrastsSection(comparison),
    ...comparedClientsSection(comparison),
    ...rerunSection(comparison),
    promotionSection(comparison),
  ];
  return { verdict: [comparison.sentence], sections };
}

function verdictSection(comparison: Comparison): Section {
  const { base, candidate, headline, whyInconclusive } = comparison;
  const why = whyInconclusive ? `, ${reasonText(whyInconclusive, comparison)}` : "";
  return { title: `${candidate} against ${base}: ${headline}${why}`, notes: verdictLines(comparison) };
}
