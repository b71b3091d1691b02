import type { JSX } from "hono/jsx/jsx-runtime";
import type { AppState } from "../../grade/review/app-runner.ts";
import { outcomesOf } from "../../score/completion.ts";
import { startOf } from "../../score/wall-time.ts";
import { duration } from "../../system/text/duration.ts";
import { BlameCards, Counting } from "../html/attempt/blame.tsx";
import { openingOf } from "../html/attempt/opening.ts";
import { Findings } from "../html/findings.tsx";
import { publishable } from "../html/publishable.ts";
import { ScoreTable } from "../html/tables.tsx";
import type { Scored } from "../score-result.ts";
import { appRegions } from "./app-panel.tsx";
import { AttemptList, NextAttempt } from "./attempt-list.tsx";
import { FindingForm } from "./forms.tsx";
import type { OpenTrial } from "./open-trial.ts";
import type { Entry, Queue } from "./queue.ts";
import type { Session } from "./session.ts";

/** A place in the page that the script redraws. */
export type RegionOf = (props: { name: string; as?: "div" | "span" }) => JSX.Element;

/** The page asks every second, and a score changes only with the review. */
const ofScores = new WeakMap<Scored, Record<string, string>>();

/** The parts of the page that can change while it is open, as HTML by name. */
export function regionsOf(at: {
  key: string;
  trial: OpenTrial;
  queue: Queue;
  app: AppState;
  now: number;
}): Record<string, string> {
  const { key, trial, queue, app, now } = at;
  const { session } = trial;
  return {
    ...ofScores.getOrInsertComputed(session.scored(), () => scoreRegions(session)),
    ...rendered({
      ...appRegions(app, session.review().probes),
      clock: <>{clockText(session, now)}</>,
      ...(queue.entries.length > 0 && {
        opening: <Opening entry={queue.entries.find((each) => each.key === key)} session={session} />,
        next: <NextAttempt queue={queue} current={key} />,
        attempts: <AttemptList queue={queue} current={key} />,
      }),
    }),
  };
}

function scoreRegions(session: Session): Record<string, string> {
  const { result, candidates } = publishable({
    result: session.scored().result,
    candidates: session.candidates(),
  });
  const failures = result.rows.flatMap((row) => [...row.iterationList, ...row.uncountedFailures]);
  return rendered({
    score: <ScoreTable rows={result.rows} />,
    warnings: (
      <>
        {result.warnings.map((warning) => (
          <p class="alert">{warning}</p>
        ))}
      </>
    ),
    blame: <BlameCards failures={result.rows.flatMap(({ blame }) => blame ?? [])} />,
    findings: (
      <Findings
        findings={candidates}
        trials={1}
        form={({ id }, index) => <FindingForm id={id} number={index + 1} />}
      />
    ),
    ...Object.fromEntries(failures.map((failure) => [`cause ${failure.id}`, <Counting failure={failure} />])),
  });
}

/** How the attempt counts now, in the report's words, with a way to the first outcome that is still open. */
function Opening({ entry, session }: { entry: Entry | undefined; session: Session }): JSX.Element {
  const [row] = session.scored().result.rows;
  const { status, verdict, why, doubts } = publishable(
    openingOf(entry?.judged, entry?.standing === "void" ? undefined : row),
  );
  const open =
    entry?.standing === "undetermined" ? outcomesOf({ ...session.evidence, review: session.review() }) : [];
  return (
    <>
      <p>
        <strong class={`status ${status}`}>{verdict}.</strong> {why}
        {open
          .filter((outcome) => outcome.status === "undetermined")
          .slice(0, 1)
          .map(({ id }) => (
            <>
              {" "}
              <a href={`#outcome-${id}`}>Judge outcome {id}</a>
            </>
          ))}
      </p>
      {doubts.map((doubt) => (
        <p class="note">{doubt}</p>
      ))}
    </>
  );
}

function clockText({ evidence, review }: Session, now: number): string {
  const [start, stop] = [startOf(evidence), review().clockStoppedAt];
  if (start === null) return "The run has no recorded start.";
  const elapsed = duration(Math.max(0, (stop ?? now) - start));
  return stop === null ? `${elapsed} since the run began.` : `Stopped at ${elapsed}.`;
}

function rendered(regions: Record<string, JSX.Element>): Record<string, string> {
  return Object.fromEntries(Object.entries(regions).map(([name, element]) => [name, String(element)]));
}
