import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { FailureBlame } from "../../../record/formats/blame.ts";
import type { Iteration, NotedFailure, UncountedFailure } from "../../../record/formats/iteration.ts";
import { failureText, type PageName, readBeforeText } from "../../blame-text.ts";
import { CAUSE_NAMES, causeText, placeText } from "../../score-cells.ts";

function Name({ path, source }: PageName): JSX.Element {
  return (
    <>
      <code class="path">{path}</code> <span class="quiet">{source ?? "generated"}</span>
    </>
  );
}

function Notes({ of }: { of: readonly string[] }): JSX.Element {
  return (
    <>
      {of.map((note) => (
        <p class="note">{note}</p>
      ))}
    </>
  );
}

export function BlameCards({ failures }: { failures: readonly FailureBlame[] }): JSX.Element {
  return (
    <ul class="cards">
      {failures.map(failureText).map(({ title, quote, pages, notes }) => (
        <li>
          <h4>{title}</h4>
          {quote && <blockquote>{quote}</blockquote>}
          {pages.map((page) => (
            <p>
              <Name {...page} />: <strong>{page.state}</strong>. {page.detail}
            </p>
          ))}
          <Notes of={notes} />
        </li>
      ))}
    </ul>
  );
}

export function FailureCard({ failure, children }: { failure: NotedFailure; children: Child }): JSX.Element {
  const { activity, place, command, quote, readJustBefore } = failure;
  return (
    <li>
      <h4>
        Failed {activity === "api" ? "API call" : activity} <span class="quiet">{placeText(place)}</span>
      </h4>
      <pre>$ {command}</pre>
      <blockquote>{quote}</blockquote>
      <Notes of={readBeforeText(readJustBefore)} />
      {children}
    </li>
  );
}

/** How a failure is counted, and on whose word. */
export function Counting({ failure }: { failure: Iteration | UncountedFailure }): JSX.Element {
  if ("reason" in failure)
    return (
      <p>
        <span class="tag proposed">no iteration</span> Not counted, as {failure.reason}.
      </p>
    );
  const { cause, confirmed, proposal } = failure;
  return (
    <p>
      <span class={confirmed ? "tag" : "tag proposed"}>{causeText(failure)}</span>{" "}
      {cause !== proposal.cause && `pdesk had proposed: ${CAUSE_NAMES[proposal.cause]}. `}
      {proposal.evidence}
    </p>
  );
}
