import type { JSX } from "hono/jsx/jsx-runtime";
import type { Workbench } from "../../grade/workbench.ts";
import type { Review } from "../../record/formats/review.ts";
import { startOf } from "../../score/wall-time.ts";
import type { ProbeName } from "../../serve/webhooks/probe/build.ts";
import { duration } from "../../system/text/duration.ts";
import { BlameCards, Counting } from "../html/blame.tsx";
import { Findings } from "../html/findings.tsx";
import { publishable } from "../html/publishable.ts";
import { ScoreTable, Status } from "../html/tables.tsx";
import { DELIVERIES } from "../probe.ts";
import type { Session } from "./session.ts";

const CALLS_SHOWN = 100;

/** The parts of the page that follow from the review, as HTML by name. None holds a field that is typed in. */
export function savedRegions(session: Session): Record<string, string> {
  const { result, probes } = publishable({
    result: session.scored().result,
    probes: session.review().probes,
  });
  const failures = result.rows.flatMap((row) => [...row.iterationList, ...row.uncountedFailures]);
  const stopped = session.review().clockStoppedAt !== null;
  return rendered({
    score: <ScoreTable rows={result.rows} />,
    warnings: (
      <>
        {result.warnings.map((warning) => (
          <li>{warning}</li>
        ))}
      </>
    ),
    findings: <Findings findings={result.findings} trials={result.rows.length} />,
    blame: <BlameCards failures={result.rows.flatMap(({ blame }) => blame ?? [])} />,
    probes: <Probes probes={probes} />,
    clockButton: (
      <button
        type="button"
        data-field="clock"
        value={stopped ? "undo" : "stop"}
        disabled={startOf(session.evidence) === null}
      >
        {stopped ? "Let the clock run again" : "Stop the clock"}
      </button>
    ),
    ...Object.fromEntries(failures.map((failure) => [`cause ${failure.id}`, <Counting failure={failure} />])),
  });
}

/** The parts that change while the reviewer uses the app. */
export function liveRegions(
  session: Session,
  bench: Workbench | undefined,
  now: number,
): Record<string, string> {
  const [start, stop] = [startOf(session.evidence), session.review().clockStoppedAt];
  const elapsed = start === null ? undefined : duration(Math.max(0, (stop ?? now) - start));
  const { calls, record, receivers } = publishable({
    record: bench?.record() ?? [],
    calls: bench?.traffic(CALLS_SHOWN) ?? [],
    receivers: bench?.receivers().map(({ id, url, label }) => ({ id, url, label })) ?? [],
  });
  const appUrl = bench?.appUrl();
  return rendered({
    clock: (
      <>
        {elapsed === undefined
          ? "The run has no recorded start."
          : stop === null
            ? `${elapsed} since the run began.`
            : `Stopped at ${elapsed}.`}
      </>
    ),
    app: (
      <>
        {appUrl && (
          <a href={appUrl} target="_blank" rel="noreferrer">
            Open the app at {appUrl}
          </a>
        )}
      </>
    ),
    calls: (
      <>
        {calls.length === 0 && <li class="quiet">Nothing yet.</li>}
        {calls.map(({ at, text }) => (
          <li>
            <span class="quiet">{new Date(at).toTimeString().slice(0, 8)}</span> <code>{text}</code>
          </li>
        ))}
      </>
    ),
    record: (
      <>
        {record.length === 0 && <li class="quiet">There is no job yet.</li>}
        {record.map((line) => (
          <li>{line}</li>
        ))}
      </>
    ),
    receivers: (
      <>
        {receivers.length === 0 && <li class="quiet">The app has no subscription on this machine yet.</li>}
        {receivers.map(({ id, url, label }) => (
          <li>
            <button type="button" data-action="probe" name="receiver" value={id}>
              Send the probes
            </button>{" "}
            <code>{url}</code> <span class="quiet">{label}</span>
          </li>
        ))}
      </>
    ),
  });
}

function Probes({ probes }: Pick<Review, "probes">): JSX.Element {
  if (!probes) return <p class="note">None has been sent.</p>;
  return (
    <>
      <p>The answers of {probes.target}, which decide no outcome:</p>
      <table>
        {probes.results.map(({ name, status, observed }) => (
          <tr>
            <th scope="row">{DELIVERIES[name as ProbeName] ?? name}</th>
            <td>
              <Status status={status} />
            </td>
            <td>{observed}</td>
          </tr>
        ))}
      </table>
      <p class="note">A receiver that answers 200 and ignores a forgery is also right, so look at the app.</p>
    </>
  );
}

function rendered(regions: Record<string, JSX.Element>): Record<string, string> {
  return Object.fromEntries(Object.entries(regions).map(([name, element]) => [name, String(element)]));
}
