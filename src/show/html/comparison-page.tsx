import type { CompareData } from "../../score/experiment/compare.ts";
import { count } from "../../system/text/plural.ts";
import { comparedClientsSection } from "../clients.ts";
import {
  contrastsSection,
  pairedTasksSections,
  promotionSection,
  ratesSections,
} from "../experiment/comparison-sections.ts";
import { differencesSection } from "../experiment/differences.ts";
import { comparisonAsJson } from "../experiment/json.ts";
import { whoSection } from "../experiment/run-section.ts";
import { ComparisonHeadline, experimentPage, Warnings } from "./experiment-frame.tsx";
import { publishable } from "./publishable.ts";
import { Sections } from "./section-block.tsx";

export function comparisonAsHtml(data: CompareData): string {
  const result = publishable(comparisonAsJson(data));
  const { base, candidate, tasks, repeats, runs, warnings } = result;
  return experimentPage(
    `Is ${candidate} better than ${base}?`,
    `${count(tasks.length, "task")} in both arms, over ${count(repeats.length + 1, "run")}. Attempts are compared only with others at the same task in the same run.`,
    <>
      <ComparisonHeadline comparison={result} />
      <Warnings warnings={warnings} />
      <Sections
        of={[
          ...publishable(differencesSection([data.comparison])),
          promotionSection(result),
          ...ratesSections(result),
          ...comparedClientsSection(result),
          ...contrastsSection(result),
          ...pairedTasksSections(result),
          ...whoSection(runs),
        ]}
      />
    </>,
  );
}
