import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { Side } from "../../score/experiment/matchup.ts";
import { inOrderOfTime } from "../../score/experiment/overview.ts";
import { comparisonsIn } from "../../score/experiment/report.ts";
import type { ReportResult } from "../../score/experiment/report-format.ts";
import { nameList } from "../../system/text/name-list.ts";
import { armClientsSection } from "../clients.ts";
import { columnsSection, outcomesSection, repairsSection, uptakeSection } from "../column-sections.ts";
import { neverStarted } from "../experiment/answers/can-do.ts";
import { subjectOf } from "../experiment/answers/subject.ts";
import { fitted, ifRoom, wordsIn } from "../experiment/answers/word-limit.ts";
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
import { trendOf } from "../experiment/trend.ts";
import { reviewSection } from "../review-section.ts";
import { PassHatKCharts, RateChart, SpreadCharts } from "./experiment-charts.tsx";
import { Findings } from "./findings.tsx";
import { Caveats, Fold, FoldOf, type Links, type Page, type Part } from "./frame.tsx";
import { Marks } from "./grid.tsx";
import { type AttemptNamer, gridOf } from "./listed-attempts.ts";
import { detailsPart, docsPart, gridPart } from "./parts.tsx";
import { publishable } from "./publishable.ts";
import { Sections } from "./section-block.tsx";
import { TrendView } from "./trend.tsx";
import { Verdict } from "./verdict.tsx";

const FROM_EVIDENCE =
  "Each figure comes from a server's log, an agent's transcript, a check or a named review. What an agent said of its own work decides nothing.";
/** The part that has the evidence for each of the four answers. */
const EVIDENCE = ["attempts", "findings", "details", "details"];
/** For the title, the line below it and the answers. With the navigation, the first screen stays under 150. */
const MOST_WORDS = 142;

/** What trials made by hand, or a study with no pass rates, bring to a report. All of it must be fit to publish. */
export interface Additions {
  addendum?: Addendum;
  /** Attempts that the grid leads to, and that enter no rate. */
  unrated?: readonly Side[];
  caveats?: readonly string[];
  belowGrid?: Child;
  /** Folds of their own. */
  details?: Child;
  nameOf?: AttemptNamer;
}

export function reportPage(report: Report, additions: Additions = {}): Page {
  const { addendum, unrated = [], caveats = [], belowGrid, details, nameOf } = additions;
  const result = publishable(reportAsJson(report));
  const sides = inOrderOfTime(report.sides.map(({ run }) => run)).flatMap(({ run }) =>
    report.sides.filter((side) => side.run === run),
  );
  const grid = gridOf([...sides, ...unrated], nameOf);
  const attempts = sides.flatMap((side) => side.attempts);
  const answeredFor = (report.latest?.report ?? report).sides.flatMap((side) => side.attempts);
  const isRecorded =
    result.runs.every(({ experiment }) => experiment) || attempts.every(({ score }) => score);
  return {
    ...titleOf(report, result),
    answers: result.summary.map((answer, at) => ({
      ...answer,
      more: EVIDENCE[at],
      example:
        at === 1 && neverStarted(report.latest?.report ?? report)
          ? {
              words: "What it printed",
              among: grid.attempts.filter(({ judged }) => answeredFor.includes(judged)),
            }
          : undefined,
      picture: at === 0 && answeredFor.length > 0 && <Marks attempts={answeredFor} />,
    })),
    parts: (links) => [
      ...findingsPart(
        result,
        links,
        sides.some(({ run }) => run !== sides[0]?.run),
      ),
      ...gridPart(grid, links, belowGrid ?? <Differences report={report} />),
      ...docsPart(sides),
      ...trendPart(report),
      ...addendumPart(addendum),
      detailsPart(
        <>
          <Caveats of={[...caveats, ...result.warnings]} />
          {details}
          <Statistics report={report} result={result} />
        </>,
      ),
    ],
    grid,
    findings: report.findings,
    method: isRecorded ? FROM_EVIDENCE : "Passes and fails are as the attempts file gives them.",
  };
}

function titleOf(
  report: Report,
  { runs, trialsWithDocs, summary }: ReportResult,
): Pick<Page, "title" | "about"> {
  const scenarios = report.sides.flatMap(({ attempts }) =>
    attempts.flatMap(({ score }) => score?.row.scenario ?? []),
  );
  const named = runs.flatMap(({ experiment }) => experiment?.name ?? []);
  const names = nameList(publishable([...new Set(named.length > 0 ? named : scenarios)]), 2);
  const subject = trialsWithDocs > 0 ? "Coding agents and the docs" : "An agent's reliability";
  const began = Math.max(...runs.map(({ experiment }) => experiment?.createdAt ?? -Infinity));
  const date = new Date(began).toJSON()?.slice(0, 10);
  const title = names ? `${subject}: ${names}` : subject;
  const taken = wordsIn([title, ...summary.flatMap(({ question, answer }) => [question, answer])].join(" "));
  const [about = ""] = fitted(
    [[...subjectOf(report.latest?.report ?? report), ifRoom(1, date && `Run on ${date}.`, date)]],
    MOST_WORDS - taken,
  );
  return { title, about: publishable(about) };
}

function findingsPart({ findings, trialsWithDocs }: ReportResult, links: Links, hasTrend: boolean): Part[] {
  const content = (
    <>
      {hasTrend && (
        <p class="lead">
          These are from all the runs. <a href="#trend">The trend</a> says which are no longer seen.
        </p>
      )}
      <Findings findings={findings} trials={trialsWithDocs} attemptLink={links.trial} />
    </>
  );
  const isShown = trialsWithDocs > 0 || findings.length > 0;
  return isShown ? [{ id: "findings", name: "Findings", title: "Findings", content }] : [];
}

function trendPart(report: Report): Part[] {
  const steps = trendOf(report);
  const content = <TrendView steps={steps} />;
  return steps.length > 0 ? [{ id: "trend", name: "Trend", title: "From run to run", content }] : [];
}

function addendumPart(addendum: Addendum | undefined): Part[] {
  if (!addendum?.sections.length) return [];
  const content = (
    <>
      {addendum.sentences.map((sentence) => (
        <p class="verdict">{sentence}</p>
      ))}
      <Sections of={addendum.sections} level="h3" />
    </>
  );
  return [{ id: "choices", name: "Choices", title: "What the agents chose", content }];
}

function Differences({ report }: { report: Report }): JSX.Element {
  return <Sections of={publishable(differencesSection(comparisonsIn(report)))} level="h3" />;
}

function Statistics({ report, result }: { report: Report; result: ReportResult }): JSX.Element {
  const { arms, comparisons, tasks, hints, runs } = result;
  const others = report.conclusions.filter(({ code }) => code !== "comparison").map(conclusionSentence);
  // Where nothing was checked, a rate "from 0% to 100%" and its tests would only be noise.
  const hasRates =
    arms.some(({ passes, fails }) => passes + fails > 0) || runs.some(({ path }) => path !== "");
  return (
    <>
      {hasRates && report.conclusions.length > 0 && (
        <Fold title={comparisons.length > 0 ? "Each arm against the control" : "In one sentence"}>
          <Sections of={gridSections(result)} />
          {comparisons.map((comparison) => (
            <Verdict comparison={comparison} />
          ))}
          {publishable(others).map((sentence) => (
            <p class="verdict">{sentence}</p>
          ))}
          <Sections of={comparisons.flatMap(contrastsSection)} />
        </Fold>
      )}
      {hasRates && arms.length > 0 && (
        <Fold title="Pass rates">
          <Sections of={reliabilitySection(arms)}>
            <RateChart title="Mean pass rate" arms={arms} />
          </Sections>
          <Sections of={passHatKSection(arms).map(({ title, notes }) => ({ title, notes }))}>
            <PassHatKCharts arms={arms} />
          </Sections>
          <Sections
            of={[...outcomesSection(arms), ...tasksSection(arms, tasks, result), ...repairsSection(arms)]}
          />
        </Fold>
      )}
      <FoldOf
        title="Time, tokens and errors"
        of={[...columnsSection(arms), ...effortSection(result), ...effortByTaskSection(tasks)]}
      >
        <SpreadCharts arms={arms} />
      </FoldOf>
      <FoldOf
        title="How the docs were reached"
        of={[...uptakeSection(arms), ...helpedSection(comparisons), ...armClientsSection(arms)]}
      />
      {hasRates && (
        <FoldOf title="Failures, voids and doubts" of={[...hintSections(hints), ...remarkSections(arms)]} />
      )}
      <FoldOf title="Reviews" of={reviewSection(result.reviews ?? [])} />
      <FoldOf title="Who built, ran and judged" of={whoSection(runs.filter(({ path }) => path !== ""))} />
    </>
  );
}
