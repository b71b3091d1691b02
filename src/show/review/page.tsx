import { raw } from "hono/html";
import type { NotedFailure } from "../../record/formats/iteration.ts";
import { outcomesOf } from "../../score/completion.ts";
import { FailureCard } from "../html/blame.tsx";
import { htmlDocument } from "../html/document.tsx";
import { FindingCard } from "../html/findings.tsx";
import { publishable } from "../html/publishable.ts";
import { spanOf, Timeline } from "../html/timeline.tsx";
import { type AppAccess, AppPanel, type RegionOf, StartPanel } from "./app-panel.tsx";
import { CauseForm, FindingForm, OutcomeForm, PeopleForm } from "./forms.tsx";
import { pageScript } from "./page-script.ts" with { type: "macro" };
import moreStyle from "./review.css" with { type: "text" };
import type { Session } from "./session.ts";

export function reviewPage(
  session: Session,
  { bench, howToStart }: AppAccess,
  regions: Record<string, string>,
): string {
  // The reviewer's own words go back into their fields as typed. A masked copy would be saved over them.
  const review = session.review();
  const scored = session.scored();
  const { trial, rows, entries, outcomes, checks, changes, candidates } = publishable({
    changes: session.changes,
    candidates: session.candidates(),
    trial: session.evidence.trial,
    rows: scored.result.rows,
    entries: scored.timelines().flat(),
    outcomes: outcomesOf(session.evidence),
    checks: session.evidence.check?.checks ?? [],
  });
  const failures: NotedFailure[] = rows.flatMap((row) => [...row.iterationList, ...row.uncountedFailures]);
  const Region: RegionOf = ({ name, as: Tag = "div" }) => <Tag data-region={name}>{raw(regions[name])}</Tag>;

  const body = (
    <>
      <header>
        <h1>Review of {trial}</h1>
        <span id="saved" role="status">
          Changes are saved as you make them.
        </span>
      </header>
      <main>
        <Region name="score" />
        <Region name="warnings" as="ul" />
        {session.fitPanel?.(review)}
        <div class="columns">
          <section>
            <h2>Outcomes{rows[0]?.task && ` of ${rows[0].task}`}</h2>
            {outcomes.length === 0 && <p>This scenario lists no outcomes.</p>}
            <ol class="cards">
              {outcomes.map((outcome) => (
                <OutcomeForm
                  {...{ outcome, review }}
                  check={checks.find(({ id }) => id === outcome.id)}
                  whatToSee={bench?.whatToSee[outcome.id]}
                />
              ))}
            </ol>
            <h3>The clock</h3>
            <p>
              <Region name="clockButton" as="span" /> <Region name="clock" as="span" />
            </p>
            <p class="note">
              Stop it when you have seen the app work. If the run ended long ago, leave it: the agent's own
              span is reported instead.
            </p>
          </section>
          {howToStart ? <StartPanel text={howToStart} /> : <AppPanel {...{ bench, Region }} />}
        </div>
        {changes && (
          <>
            <h2>Changes to the starter</h2>
            {changes.text === "" ? <p>The agent changed nothing.</p> : <pre>{changes.text}</pre>}
            {changes.isCut && <p class="note">The rest is in {changes.file}.</p>}
          </>
        )}
        <h2>Timeline</h2>
        <Timeline entries={entries} span={spanOf(entries)} open />
        <h2>Failures and their causes</h2>
        {failures.length === 0 && <p>{whyNoFailures(session.evidence.transcript)}</p>}
        <ol class="cards">
          {failures.map((failure, index) => (
            <FailureCard failure={failure}>
              <Region name={`cause ${failure.id}`} />
              <CauseForm id={failure.id} number={index + 1} review={review} />
            </FailureCard>
          ))}
        </ol>
        {candidates.length > 0 && <h2>Is the page at fault?</h2>}
        <ol class="cards">
          {candidates.map((finding, index) => (
            <FindingCard finding={finding} trials={1}>
              <FindingForm id={finding.id} number={index + 1} review={review} />
            </FindingCard>
          ))}
        </ol>
        <h2>Who, and caveats</h2>
        <PeopleForm review={review} />
        <h2>Findings</h2>
        <Region name="findings" />
        <h2>Blame</h2>
        <Region name="blame" />
      </main>
    </>
  );
  return htmlDocument({ title: `Review of ${trial}`, body, moreStyle, script: pageScript() });
}

function whyNoFailures(transcript: Session["evidence"]["transcript"]): string {
  if (!transcript) return "The trial has no transcript. Start pdesk review again with --transcript FILE.";
  return transcript.callsKnown
    ? "The transcript shows no failure."
    : "The transcript does not show how the agent's calls went.";
}
