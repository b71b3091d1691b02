import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { readEvidence, scoreEvidence } from "../../findings/score-trials.ts";
import { latestScreenshot } from "../../record/check-results.ts";
import { count } from "../../system/text/plural.ts";
import { type ScoreRow, wordedScores } from "../score-result.ts";
import { BlameCards, Counting, FailureCard } from "./blame.tsx";
import type { ListedAttempt } from "./listed-attempts.ts";
import { publishable } from "./publishable.ts";
import { OutcomesTable, ScoreTable } from "./tables.tsx";
import { spanOf, Timeline } from "./timeline.tsx";

/** Gives the address of a screenshot. */
export type PictureLink = (png: Uint8Array) => string;

/** Whether there is more to show of it than its line in a list. It reads nothing. */
export function hasView({ judged }: ListedAttempt): boolean {
  return judged.score !== undefined;
}

/** Reads an attempt's files, and draws it. */
export async function attemptBody({ judged, name }: ListedAttempt, picture: PictureLink): Promise<Child> {
  const [evidence] = judged.evidence
    ? [judged.evidence]
    : await readEvidence([judged.log ?? ""], judged.transcripts);
  const scored = wordedScores(scoreEvidence(evidence ? [{ ...evidence, trial: name }] : []));
  const { rows, timelines } = publishable({ rows: scored.result.rows, timelines: scored.timelines() });
  const [[row], [entries = []]] = [rows, timelines];
  if (!row) return null;
  const shots = (evidence?.check?.checks ?? []).flatMap(({ id, name: title, screenshot }) => {
    const png = evidence?.folder && screenshot && latestScreenshot(evidence.folder, screenshot);
    return png ? { caption: publishable(`${id}. ${title}`), src: picture(png) } : [];
  });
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
    <>
      <ScoreTable rows={rows} />
      {row.completion && <OutcomesTable rows={rows} />}
      <div class="columns">
        {shots.map(({ caption, src }) => (
          <figure class="chart">
            <figcaption>{caption}</figcaption>
            <img src={src} alt="The app, as the check saw it" width="100%" loading="lazy" />
          </figure>
        ))}
      </div>
      <h2>Timeline</h2>
      <Timeline entries={entries} span={spanOf(entries)} />
      {row.blame && <h2>Blame</h2>}
      {row.blame && <BlameCards failures={row.blame} />}
      {row.iterationList.length > 0 && <h2>Iterations</h2>}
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
    </>
  );
}
