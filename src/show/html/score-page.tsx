import type { JSX } from "hono/jsx/jsx-runtime";
import { version } from "../../../package.json";
import type { TimelineEntry } from "../../record/formats/timeline.ts";
import { count } from "../../system/text/plural.ts";
import { rowsWithLog, surfacesSection, trialClientsSection } from "../log-sections.ts";
import { howToFill } from "../measures.ts";
import { labelOf } from "../score-cells.ts";
import type { Scored, ScoreResult, ScoreRow } from "../score-result.ts";
import { hasWork, peopleSection, reviewersCaveats, tokensSection } from "../score-sections.ts";
import { BlameCards, Counting, FailureCard } from "./blame.tsx";
import { FetchCharts, TokensChart } from "./charts.tsx";
import { htmlDocument } from "./document.tsx";
import { Findings } from "./findings.tsx";
import { publishable } from "./publishable.ts";
import { OutcomesTable, ScoreTable, SectionTable } from "./tables.tsx";
import { spanOf, Timeline } from "./timeline.tsx";

const BY_RULE =
  "Iterations were found by a rule, which can miss or add some, and a proposed cause has not been confirmed by a person.";

/** One self-contained page, with no script. */
export function scoreAsHtml(scored: Scored): string {
  const { result, timelines } = publishable({ result: scored.result, timelines: scored.timelines() });
  const { rows } = result;
  const logged = rowsWithLog(rows);
  const span = Math.max(...timelines.map(spanOf));
  const scenarios = [...new Set(rows.flatMap(({ scenario }) => scenario ?? []))].join(", ");
  const title = scenarios ? `Coding agents and the docs: ${scenarios}` : "Coding agents and the docs";
  const body = (
    <main>
      <h1>{title}</h1>
      <p class="lead">
        {count(rows.length, "trial")}. Each figure comes from a server's log, an agent's transcript, a browser
        check or a named review. What an agent said of its own work decides nothing.
      </p>
      {(result.findings.length > 0 || hasWork(rows)) && (
        <section>
          <h2>Findings</h2>
          <Findings findings={result.findings} trials={rows.length} />
        </section>
      )}
      <section>
        <h2>Side by side</h2>
        <ScoreTable rows={rows} />
        {howToFill(rows).map((note) => (
          <p class="note">{note.replaceAll("`", "")}</p>
        ))}
      </section>
      <Caveats result={result} />
      {rows.some(({ completion }) => completion) && (
        <section>
          <h2>Outcomes</h2>
          <OutcomesTable rows={rows} />
        </section>
      )}
      {tokensSection(rows).map((section) => (
        <section>
          <h2>Tokens</h2>
          <TokensChart rows={rows} />
          <SectionTable section={section} />
        </section>
      ))}
      {logged.length > 0 && (
        <section>
          <h2>Docs</h2>
          <FetchCharts rows={rows} />
          {[surfacesSection(logged), ...trialClientsSection(logged)].map((section) => (
            <SectionTable section={section} />
          ))}
        </section>
      )}
      {rows.map((row, index) => (
        <Trial label={labelOf(row, rows)} row={row} entries={timelines[index] ?? []} span={span} />
      ))}
      {peopleSection(rows).map((section) => (
        <section>
          <h2>Who built, ran and judged</h2>
          <SectionTable section={section} />
        </section>
      ))}
      <footer>
        Scored by pdesk {version}. A dead end is a docs request that got 404. An iteration is a failed build,
        test, run or API call that the agent went back to fix. Text that looks like a key is masked.
      </footer>
    </main>
  );
  return htmlDocument({ title, body });
}

function Caveats({ result: { rows, warnings } }: { result: ScoreResult }): JSX.Element {
  const few = [...Map.groupBy(rows, ({ arm }) => arm).values()].some((trials) => trials.length === 1);
  const chance = few
    ? "One trial in an arm is an anecdote: agents vary from run to run."
    : "These are single trials, with no test of whether a difference is chance.";
  return (
    <section class="caveats">
      <h2>Caveats</h2>
      <ul>
        {[
          chance,
          ...(rows.some(({ sources }) => sources.errors === "proposed") ? [BY_RULE] : []),
          ...reviewersCaveats(rows),
          ...warnings,
        ].map((caveat) => (
          <li>{caveat}</li>
        ))}
      </ul>
    </section>
  );
}

interface TrialProps {
  label: string;
  row: ScoreRow;
  entries: readonly TimelineEntry[];
  span: number;
}

function Trial({ label, row, entries, span }: TrialProps): JSX.Element {
  const cards = (failures: ScoreRow["iterationList"] | ScoreRow["uncountedFailures"]): JSX.Element => (
    <ul class="cards">
      {failures.map((failure) => (
        <FailureCard failure={failure}>
          <Counting failure={failure} />
          {failure.note && <p>Reviewer: {failure.note}</p>}
        </FailureCard>
      ))}
    </ul>
  );
  return (
    <section>
      <h2>Trial: {label}</h2>
      <h3>Timeline</h3>
      <Timeline entries={entries} span={span} />
      {row.blame && <h3>Blame</h3>}
      {row.blame && <BlameCards failures={row.blame} />}
      {row.iterationList.length > 0 && <h3>Iterations</h3>}
      {row.iterationList.length > 0 && cards(row.iterationList)}
      {row.uncountedFailures.length > 0 && (
        <details>
          <summary>
            {count(
              row.uncountedFailures.length,
              "failure that is no iteration",
              "failures that are no iteration",
            )}
          </summary>
          {cards(row.uncountedFailures)}
        </details>
      )}
    </section>
  );
}
