import { sectionsAsMarkdown } from "./markdown.ts";
import type { ScoreResult } from "./score-result.ts";
import { scoreSections } from "./score-sections.ts";
import type { Section } from "./section.ts";

/** Warnings are part of the page, since whoever reads the published figures never sees stderr. */
export function scoreAsMarkdown(result: ScoreResult): string {
  const warnings: Section[] =
    result.warnings.length > 0 ? [{ title: "Warnings", items: result.warnings.map((text) => [text]) }] : [];
  return sectionsAsMarkdown([...scoreSections(result), ...warnings]);
}
