import { raw } from "hono/html";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { NotedFailure } from "../../record/formats/iteration.ts";
import { outcomesOf } from "../../score/completion.ts";
import { startOf } from "../../score/wall-time.ts";
import { Story } from "../html/attempt/attempt.tsx";
import { FailureCard } from "../html/attempt/blame.tsx";
import { Commands, EarlierRounds, embedded, Shot } from "../html/attempt/checks.tsx";
import { readAttemptView } from "../html/attempt/read-view.ts";
import { htmlDocument } from "../html/document.tsx";
import { publishable } from "../html/publishable.ts";
import { Prose } from "../html/section-block.tsx";
import { Status } from "../html/tables.tsx";
import { masked } from "../masked.ts";
import { outcomeName } from "../score-sections.ts";
import { AppPanel } from "./app-panel.tsx";
import { AttemptList, whyFixed } from "./attempt-list.tsx";
import { CauseForm, OutcomeForm, PeopleForm } from "./forms.tsx";
import type { OpenTrial } from "./open-trial.ts";
import { pageScript } from "./page-script.ts" with { type: "macro" };
import type { Queue } from "./queue.ts";
import type { RegionOf } from "./regions.tsx";
import moreStyle from "./review.css" with { type: "text" };
import type { Session } from "./session.ts";

/** What the page's script is told, at first and with each answer. */
export interface PageState {
  /** The server's time, made to grow with each state. */
  now: number;
  /** The reviewer's own words are as typed. A masked copy would be saved over them. */
  values: Record<string, string>;
  regions: Record<string, string>;
}

export async function reviewPage(
  key: string,
  { session, access }: OpenTrial,
  queue: Queue,
  { regions, ...state }: PageState,
): Promise<string> {
  const entry = queue.entries.find((each) => each.key === key);
  const scored = session.scored();
  const { name, rows, outcomes, checks } = publishable({
    name: entry?.name ?? session.evidence.trial,
    rows: scored.result.rows,
    outcomes: outcomesOf(session.evidence),
    checks: session.evidence.check?.checks ?? [],
  });
  const view = await readAttemptView({
    name,
    evidence: { ...session.evidence, review: session.review() },
    isPrivate: true,
  });
  const [latest] = view.rounds;
  const failures: NotedFailure[] = rows.flatMap((row) => [...row.iterationList, ...row.uncountedFailures]);
  const Region: RegionOf = ({ name, as: Tag = "div" }) => (
    <Tag data-region={name} tabindex={-1}>
      {raw(regions[name])}
    </Tag>
  );
  const fixed = whyFixed(entry);

  const body = (
    <>
      <header class="review-bar">
        <h1>Review of {name}</h1>
        {entry && <Region name="next" as="span" />}
        <span id="saved" role="status">
          Changes are saved as you make them.
        </span>
      </header>
      <main class="review" data-trial={key} data-state={JSON.stringify(state)}>
        {entry && (
          <nav aria-label="Attempts">
            <Region name="attempts" />
          </nav>
        )}
        {entry && <Region name="opening" />}
        {fixed && <p class="alert">{fixed}</p>}
        <Region name="score" />
        <Region name="warnings" />
        {session.fitPanel?.()}
        <div class="columns">
          <section>
            <h2>Outcomes{rows[0]?.task && ` of ${rows[0].task}`}</h2>
            {outcomes.length === 0 && <p>This scenario lists no outcomes.</p>}
            <ol class="cards">
              {outcomes.map((outcome) => {
                const check = checks.find(({ id }) => id === outcome.id);
                return (
                  <li id={`outcome-${outcome.id}`}>
                    <h3>{outcomeName(outcome)}</h3>
                    {check && (
                      <p class="note">
                        pdesk check: <Status status={check.status} /> {check.observed}
                      </p>
                    )}
                    <Shot check={latest?.checks.find(({ id }) => id === outcome.id)} picture={embedded} />
                    <OutcomeForm
                      id={String(outcome.id)}
                      isChecked={check !== undefined}
                      whatToSee={access.whatToSee?.[outcome.id]}
                    />
                  </li>
                );
              })}
            </ol>
            <Commands round={latest} />
            <EarlierRounds view={view} picture={embedded} />
            <Clock canStop={startOf(session.evidence) !== null} Region={Region} />
          </section>
          <AppPanel {...{ access, Region }} />
        </div>
        <h2>Findings: is the page at fault?</h2>
        <Region name="findings" />
        <h2>Who, and caveats</h2>
        <PeopleForm />
        <Story
          id="attempt"
          view={view}
          failures={
            <>
              {failures.length === 0 && <p>{whyNoFailures(session.evidence.transcript)}</p>}
              <ol class="cards">
                {failures.map((failure, index) => (
                  <FailureCard failure={failure}>
                    <Region name={`cause ${failure.id}`} />
                    <CauseForm id={failure.id} number={index + 1} />
                  </FailureCard>
                ))}
              </ol>
              <details>
                <summary>The pages behind failed outcomes and API errors</summary>
                <Region name="blame" />
              </details>
            </>
          }
        />
      </main>
    </>
  );
  return htmlDocument({ title: `Review of ${name}`, body, moreStyle, script: pageScript() });
}

/** In place of an attempt that cannot be opened. */
export function noticePage(text: string, queue: Queue): string {
  const body = (
    <main class="review">
      <h1>Review</h1>
      <p class="alert">
        <Prose text={masked(text)} />
      </p>
      {queue.entries.length > 0 && <AttemptList queue={queue} />}
    </main>
  );
  return htmlDocument({ title: "Review", body, moreStyle });
}

/** Taking a stop back needs two clicks in two other places, so no repeated click can do it. */
function Clock({ canStop, Region }: { canStop: boolean; Region: RegionOf }): JSX.Element {
  return (
    <>
      <h2>The clock</h2>
      <p>
        <button type="button" id="stop-clock" disabled={!canStop}>
          Stop the clock
        </button>{" "}
        <Region name="clock" as="span" />
      </p>
      <p class="note">
        Stop it when you have seen the app work. If the run ended long ago, leave it: the agent's own span is
        reported instead.
      </p>
      <details id="undo-clock" hidden>
        <summary>Stopped it by mistake?</summary>
        <button type="button" id="run-clock">
          Let the clock run again
        </button>
      </details>
    </>
  );
}

function whyNoFailures(transcript: Session["evidence"]["transcript"]): string {
  if (!transcript) return "The trial has no transcript. Start pdesk review again with --transcript FILE.";
  return transcript.callsKnown
    ? "The transcript shows no failure."
    : "The transcript does not show how the agent's calls went.";
}
