import type { CompareResult, Comparison } from "../record/formats/comparison.ts";
import type { ReportResult } from "../record/formats/report.ts";
import { reasonText } from "../score/experiment/sentence.ts";
import { printable } from "../system/text/printable.ts";
import { columnsSection, outcomesSection, repairsSection, uptakeSection } from "./column-sections.ts";
import {
  contrastsSection,
  differencesSection,
  pairedTasksSections,
  promotionSection,
  ratesSections,
  rerunSection,
  verdictLines,
} from "./comparison-sections.ts";
import { pagesToFixSection } from "./failure-sections.ts";
import { masked } from "./masked.ts";
import { passHatKSection, reliabilitySection, tasksSection } from "./reliability-sections.ts";
import { hintSections, remarkSections } from "./remark-sections.ts";
import { runSection } from "./run-section.ts";
import type { Section } from "./section.ts";
import { sectionForTerminal } from "./terminal.ts";

/** It ends with one plain sentence for each arm against the control. Warnings are the caller's to print. */
export function reportForTerminal(result: ReportResult, moreSections: readonly Section[] = []): string {
  const { arms, comparisons } = result;
  const sections = [
    ...result.runs.flatMap(runSection),
    ...differencesSection(comparisons),
    ...(arms.length > 0 ? reliabilitySection(arms) : []),
    ...passHatKSection(arms),
    ...tasksSection(arms),
    ...repairsSection(arms),
    ...columnsSection(arms),
    ...outcomesSection(arms),
    ...uptakeSection(arms),
    ...pagesToFixSection(masked(result.pagesToFix), result.trialsWithDocs),
    ...remarkSections(arms),
    ...hintSections(result.hints),
    ...comparisons.flatMap((each) => [
      verdictSection(each),
      ...rerunSection(each),
      ...contrastsSection(each),
    ]),
    ...moreSections,
  ];
  return [...sections.map(sectionForTerminal), result.sentences.map(printable).join("\n")].join("\n\n");
}

export function comparisonForTerminal(comparison: CompareResult): string {
  const sections = [
    verdictSection(comparison),
    ...comparison.runs.flatMap(runSection),
    ...differencesSection([comparison]),
    ...ratesSections(comparison),
    ...pairedTasksSections(comparison),
    ...contrastsSection(comparison),
    ...rerunSection(comparison),
    promotionSection(comparison),
  ];
  return [...sections.map(sectionForTerminal), printable(comparison.sentence)].join("\n\n");
}

function verdictSection(comparison: Comparison): Section {
  const { base, candidate, headline, whyInconclusive } = comparison;
  const why = whyInconclusive ? `, ${reasonText(whyInconclusive, comparison)}` : "";
  return { title: `${candidate} against ${base}: ${headline}${why}`, notes: verdictLines(comparison) };
}
