import type { JSX } from "hono/jsx/jsx-runtime";
import { count } from "../../system/text/plural.ts";
import { Status } from "../html/tables.tsx";
import { masked } from "../masked.ts";
import type { Entry, Queue } from "./queue.ts";

function Link({ to, children }: { to: Entry; children: string }): JSX.Element {
  return (
    <a href={`?trial=${to.key}`} data-leaves>
      {masked(children)}
    </a>
  );
}

/** The way on to the next attempt that awaits a review, or the news that none does. */
export function NextAttempt({ queue, current }: { queue: Queue; current: string }): JSX.Element {
  const open = queue.undetermined(current);
  const next = open.find(({ key }) => key !== current);
  if (next)
    return (
      <>
        <Link to={next}>{`Next undetermined: ${next.name}`}</Link>{" "}
        <span class="quiet">({open.length} left)</span>
      </>
    );
  return (
    <>
      {open.length > 0
        ? "This is the last undetermined attempt."
        : "No undetermined attempt is left to review."}
    </>
  );
}

export function AttemptList({ queue, current }: { queue: Queue; current?: string }): JSX.Element {
  const { entries } = queue;
  const tally = Array.from(
    Map.groupBy(entries, ({ standing }) => standing),
    ([standing, { length }]) => `${length} ${standing}`,
  );
  return (
    <details open={entries.length <= 12 || current === undefined}>
      <summary>
        {count(entries.length, "attempt")}: {tally.join(", ")}
      </summary>
      <ul class="attempt-list">
        {entries.map((entry) => (
          <li aria-current={current !== undefined && entry.key === current ? "page" : undefined}>
            {entry.key ? <Link to={entry}>{entry.name}</Link> : masked(entry.name)}{" "}
            <Status status={entry.standing} />
            {!entry.key && <span class="quiet"> (no log to review)</span>}
          </li>
        ))}
      </ul>
    </details>
  );
}

/** Why judging the outcomes will not change how this attempt counts. */
export function whyFixed(entry: Entry | undefined): string | undefined {
  if (entry?.standing === "void") return "This attempt is void, so no review of it counts in a report.";
  if (entry?.standing === "contaminated")
    return "This attempt saw what could have given the answer away, so it counts as undetermined whatever you judge.";
  return entry?.row.timedOut && entry.row.status === "fail"
    ? "This attempt ran out of time, so it counts as failed whatever you judge."
    : undefined;
}
