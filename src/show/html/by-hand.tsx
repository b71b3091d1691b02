import type { Scores } from "../../findings/score-trials.ts";
import { runOfTrials } from "../../score/experiment/by-hand.ts";
import { reportOn } from "../../score/experiment/report.ts";
import { rowsWithLog, surfacesSection, trialClientsSection } from "../log-sections.ts";
import { howToFill } from "../measures.ts";
import { labelOf } from "../score-cells.ts";
import type { ScoreResult } from "../score-result.ts";
import { peopleSection, reviewersCaveats, tokensSection } from "../score-sections.ts";
import { FetchChart, TokensChart } from "./charts.tsx";
import { Fold, FoldOf, type Page } from "./frame.tsx";
import { publishable } from "./publishable.ts";
import { reportPage } from "./report-page.tsx";
import { Prose, Sections } from "./section-block.tsx";
import { OutcomesTable, ScoreTable } from "./tables.tsx";

const BY_RULE =
  "Iterations were found by a rule, which can miss or add some, and a proposed cause has not been confirmed by a person.";
/** With more, the tables of a row a trial are folded. */
const FEW_TRIALS = 10;

/** The report's page for the trials that `score` was given, with the tables that only `score` has. */
export function pageOfTrials(scores: Scores, worded: ScoreResult): Page {
  const run = runOfTrials(scores.trials);
  const { rows, warnings } = publishable({ rows: worded.rows, warnings: worded.warnings });
  const names = new Map(
    run.attempts.map((attempt, at) => [attempt, worded.rows[at] && labelOf(worded.rows[at], worded.rows)]),
  );
  const logged = rowsWithLog(rows);
  const isAnecdote = [...Map.groupBy(rows, ({ arm }) => arm).values()].some(({ length }) => length === 1);
  const belowGrid = (
    <Fold title="Side by side" open={rows.length <= FEW_TRIALS}>
      <ScoreTable rows={rows} />
      {howToFill(rows).map((note) => (
        <p class="note">
          <Prose text={note} />
        </p>
      ))}
      {rows.some(({ completion }) => completion) && <OutcomesTable rows={rows} />}
    </Fold>
  );
  const details = (
    <>
      <FoldOf title="Tokens" of={tokensSection(rows)}>
        <TokensChart rows={rows} />
      </FoldOf>
      {logged.length > 0 && (
        <Fold title="Fetches">
          <FetchChart rows={rows} />
          <Sections of={[surfacesSection(logged), ...trialClientsSection(logged)]} />
        </Fold>
      )}
      <FoldOf
        title="Who built, ran and judged"
        of={peopleSection(rows).map((section) => ({ ...section, title: "" }))}
      />
    </>
  );
  return reportPage(
    { ...reportOn([run]), findings: scores.findings },
    {
      caveats: [
        isAnecdote
          ? "One trial in an arm is an anecdote: agents vary from run to run."
          : "These trials were chosen by hand, so a figure or a test holds only if none was left out and they differ in nothing but their arm.",
        ...(rows.some(({ sources }) => sources.errors === "proposed") ? [BY_RULE] : []),
        ...reviewersCaveats(rows),
        ...warnings,
      ],
      belowGrid,
      details,
      nameOf: (attempt) => names.get(attempt) ?? "",
    },
  );
}
