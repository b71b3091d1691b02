import { comparisonsIn } from "../../score/experiment/report.ts";
import { count } from "../../system/text/plural.ts";
import { armClientsSection } from "../clients.ts";
import { columnsSection, outcomesSection, repairsSection, uptakeSection } from "../column-sections.ts";
import { contrastsSection } from "../experiment/comparison-sections.ts";
import { differencesSection } from "../experiment/differences.ts";
import { helpedSection } from "../experiment/helped.ts";
import { type Addendum, type Report, reportAsJson } from "../experiment/json.ts";
import {
  gridSections,
  hintSections,
  passHatKSection,
  reliabilitySection,
  remarkSections,
} from "../experiment/report-sections.ts";
import { whoSection } from "../experiment/run-section.ts";
import { conclusionSentence } from "../experiment/sentences.ts";
import { effortByTaskSection, effortSection, tasksSection } from "../experiment/task-sections.ts";
import { PassHatKCharts, RateChart, SpreadCharts } from "./experiment-charts.tsx";
import { ComparisonHeadline, experimentPage, Warnings } from "./experiment-frame.tsx";
import { Findings } from "./findings.tsx";
import { publishable } from "./publishable.ts";
import { Sections } from "./section-block.tsx";

/** The addendum must be fit to publish already. */
export function reportAsHtml(report: Report, addendum: Addendum): string {
  const { arms, grids, comparisons, tasks, findings, trialsWithDocs, hints, runs, warnings } = publishable(
    reportAsJson(report),
  );
  const names = [...new Set(runs.flatMap(({ experiment }) => experiment?.name ?? []))].join(", ");
  const subject = trialsWithDocs > 0 ? "Coding agents and the docs" : "An agent's reliability";
  const scored = arms.reduce((sum, arm) => sum + arm.scored, 0);
  const evidence = runs.every(({ experiment }) => experiment)
    ? "Each figure comes from a server's log, an agent's transcript, a check or a named review. What an agent said of its own work decides nothing."
    : "Passes and fails are as the attempts file gives them.";
  const others = report.conclusions.filter(({ code }) => code !== "comparison").map(conclusionSentence);
  const alone = [...publishable(others), ...addendum.sentences];

  return experimentPage(
    names ? `${subject}: ${names}` : subject,
    `${count(scored, "scored attempt")} in ${count(arms.length, "arm")}. ${evidence}`,
    <>
      <Sections of={gridSections({ grids, arms })} />
      {comparisons.map((comparison) => (
        <ComparisonHeadline comparison={comparison} />
      ))}
      {alone.map((sentence) => (
        <p class="finding">{sentence}</p>
      ))}
      {trialsWithDocs > 0 && (
        <section>
          <h2>Findings</h2>
          <Findings findings={findings} trials={trialsWithDocs} />
        </section>
      )}
      <Sections of={effortSection({ arms, tasks })} />
      <Sections of={publishable(differencesSection(comparisonsIn(report)))} />
      <Warnings warnings={warnings} />
      <Sections of={reliabilitySection(arms)}>
        <RateChart arms={arms} />
      </Sections>
      <Sections of={passHatKSection(arms).map(({ title, notes }) => ({ title, notes }))}>
        <PassHatKCharts arms={arms} />
      </Sections>
      <Sections
        of={[
          ...uptakeSection(arms),
          ...helpedSection(comparisons),
          ...armClientsSection(arms),
          ...repairsSection(arms),
        ]}
      />
      <Sections of={columnsSection(arms)}>
        <SpreadCharts arms={arms} />
      </Sections>
      <Sections
        of={[
          ...comparisons.flatMap(contrastsSection),
          ...outcomesSection(arms),
          ...tasksSection(arms, tasks),
          ...effortByTaskSection(tasks),
          ...remarkSections(arms),
          ...hintSections(hints),
          ...addendum.sections,
          ...whoSection(runs),
        ]}
      />
    </>,
  );
}
