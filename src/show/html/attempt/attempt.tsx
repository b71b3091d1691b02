import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { count } from "../../../system/text/plural.ts";
import { COLUMNS, howToFill, SOURCE_NAMES } from "../../measures.ts";
import type { ScoreRow } from "../../score-result.ts";
import { Prose } from "../section-block.tsx";
import { BlameCards, Counting, FailureCard } from "./blame.tsx";
import { Checks, type PictureLink } from "./checks.tsx";
import { Files } from "./diff.tsx";
import { Quoted } from "./quoted.tsx";
import type { AttemptView } from "./read-view.ts";
import { Debrief, Messages, StepList } from "./steps.tsx";
import { Timeline } from "./timeline.tsx";

interface Props {
  view: AttemptView;
  /** Begins the id of each part, so that many attempts can stand on one page. */
  id: string;
}

type Part = [key: string, title: string, content: Child];

export function Attempt({ view, id, picture }: Props & { picture: PictureLink }): JSX.Element {
  const { opening, row, review } = view;
  const parts: Part[] = [["checks", "Outcomes", <Checks {...{ view, picture }} />]];
  if (review.length > 0) parts.push(["review", "Review", <Lines of={review} />]);
  const hasFailures = row && (row.blame?.length || view.failures > 0);
  // With no app, what it printed stands at the top.
  const rest = view.hasNoApp ? { ...view, errors: undefined } : view;
  parts.push(...storyOf(rest, hasFailures ? <Failures row={row} total={view.failures} /> : undefined));
  return (
    <div class="attempt">
      <p class="happened">
        <strong class={`status ${opening.status}`}>{opening.verdict}.</strong> {opening.why}
      </p>
      {opening.work && <p class="work">{opening.work}</p>}
      {opening.doubts.length > 0 && (
        <div class="caveats">
          <Lines of={opening.doubts} />
        </div>
      )}
      {view.hasNoApp && view.errors && (
        <>
          <h2>What it printed as errors</h2>
          <Quoted text={view.errors} />
        </>
      )}
      {row && <Figures row={row} />}
      <Parts {...{ view, id, parts }} />
    </div>
  );
}

/** For review, whose forms take the place of the checks and the failures. */
export function Story({ view, id, failures }: Props & { failures: Child }): JSX.Element {
  return (
    <div class="attempt">
      <Parts {...{ view, id }} parts={storyOf(view, failures)} />
    </div>
  );
}

function storyOf(view: AttemptView, failures: Child): Part[] {
  const { timeline, debrief } = view;
  const noLog = <p class="note">This attempt has no log, so no pages, calls or deliveries were recorded.</p>;
  const parts: Part[] = [
    ["timeline", "Timeline", timeline ? <Timeline view={timeline} /> : noLog],
    ["failures", "Failures and their causes", failures],
    ["steps", "The agent's steps", <StepList view={view} />],
    ["message", "Its last message", (view.steps || view.messages.length > 0) && <Messages view={view} />],
    ["debrief", "Its debrief", debrief && <Debrief debrief={debrief} />],
    ["files", "Code", <Files view={view} />],
  ];
  return parts.filter(([, , content]) => content);
}

function Parts({ view, id, parts }: Props & { parts: readonly Part[] }): JSX.Element {
  return (
    <>
      {view.problems.length > 0 && (
        <div class="caveats">
          <Lines of={view.problems} />
        </div>
      )}
      <nav aria-label="Parts of the attempt">
        {parts.map(([key, title]) => (
          <a href={`#${id}.${key}`}>{title}</a>
        ))}
      </nav>
      {parts.map(([key, title, content]) => (
        <section id={`${id}.${key}`}>
          <h2>{title}</h2>
          {content}
        </section>
      ))}
    </>
  );
}

function Lines({ of }: { of: readonly string[] }): JSX.Element {
  return (
    <ul class="lines">
      {of.map((line) => (
        <li>{line}</li>
      ))}
    </ul>
  );
}

function Figures({ row }: { row: ScoreRow }): JSX.Element {
  return (
    <details>
      <summary>Its figures, and where each comes from</summary>
      <dl class="figures">
        {COLUMNS.map(({ key, title, cell }) => {
          const [[figure, ...more], source] = [cell(row), row.sources[key]];
          return (
            <div>
              <dt>{title}</dt>
              <dd>
                <strong>{figure}</strong>
                {[...more, ...(source ? [SOURCE_NAMES[source]] : [])].map((line) => (
                  <small>{line}</small>
                ))}
              </dd>
            </div>
          );
        })}
      </dl>
      {howToFill([row]).map((note) => (
        <p class="note">
          <Prose text={note} />
        </p>
      ))}
    </details>
  );
}

function Failures({ row, total }: { row: ScoreRow; total: number }): JSX.Element {
  const { blame, iterationList, uncountedFailures } = row;
  const hidden = total - iterationList.length - uncountedFailures.length;
  const fold = (title: string, failures: ScoreRow["iterationList" | "uncountedFailures"]): Child =>
    failures.length > 0 && (
      <details>
        <summary>{title}</summary>
        <ul class="cards">
          {failures.map((failure) => (
            <FailureCard failure={failure}>
              <Counting failure={failure} />
              {failure.note && <p>Reviewer: {failure.note}</p>}
            </FailureCard>
          ))}
        </ul>
      </details>
    );
  return (
    <>
      {blame && blame.length > 0 && (
        <details open={blame.length <= 2}>
          <summary>
            The pages behind{" "}
            {count(blame.length, "failed outcome or API error", "failed outcomes or API errors")}
          </summary>
          <BlameCards failures={blame} />
        </details>
      )}
      {fold(
        `${count(iterationList.length, "iteration")}, where a step failed and the agent tried again`,
        iterationList,
      )}
      {fold(
        count(uncountedFailures.length, "failure that is no iteration", "failures that are no iteration"),
        uncountedFailures,
      )}
      {hidden > 0 && (
        <p class="note">
          Left out: {count(hidden, "more failure")}. <code>pdesk score --json</code> lists them all.
        </p>
      )}
    </>
  );
}
