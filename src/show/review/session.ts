import type { JSX } from "hono/jsx/jsx-runtime";
import { type ExaminedEvidence, scoreEvidence } from "../../findings/score-trials.ts";
import { latestChanges } from "../../record/check-results.ts";
import type { WordedFinding } from "../../record/formats/finding.ts";
import { blankReview, type Review } from "../../record/formats/review.ts";
import { writeReview } from "../../record/review-file.ts";
import type { Evidence } from "../../score/evidence.ts";
import { environmentError, reasonOf, usageError } from "../../system/error.ts";
import { type Scored, wordedScores } from "../score-result.ts";
import { applied, type Change } from "./change.ts";

const LONGEST_PATCH = 200_000;

/** Shows a choice that the agent made, with the fields for the reviewer's view of its fit. */
export type FitPanel = (review: Review) => JSX.Element;

/** A review in progress. What it shows has been saved. */
export interface Session {
  evidence: Evidence;
  fitPanel: FitPanel | undefined;
  changes: ReturnType<typeof latestChanges>;
  review(): Review;
  scored(): Scored;
  /** The findings as they would be with no ruling on them, so that a dismissed one can be taken back. */
  candidates(): WordedFinding[];
  change(change: Change): void;
  recordProbes(probes: Review["probes"]): void;
}

export function openSession(
  evidence: ExaminedEvidence,
  folder: string,
  now: () => number,
  fitPanel?: FitPanel,
): Session {
  let review = evidence.review ?? blankReview();
  let scored = wordedScores(scoreEvidence([evidence]));
  const failures = scored.result.rows.flatMap((row) =>
    [...row.iterationList, ...row.uncountedFailures].map(({ id }) => id),
  );
  const outcomes = [...(evidence.coverage?.outcomes ?? []), ...(evidence.check?.checks ?? [])].map(({ id }) =>
    String(id),
  );

  const offered = new Set<string>();
  const candidates = (): WordedFinding[] => {
    const { findings } = wordedScores(
      scoreEvidence([{ ...evidence, review: { ...review, findings: {} } }]),
    ).result;
    for (const { id } of findings) offered.add(id);
    return findings;
  };
  candidates();

  const save = (next: Review): void => {
    try {
      writeReview(folder, next);
    } catch (error) {
      throw environmentError(
        "unsaved",
        `Cannot save into ${folder}: ${reasonOf(error)}.`,
        "Mend that, and the page will try again.",
      );
    }
    review = next;
    scored = wordedScores(scoreEvidence([{ ...evidence, review }]));
  };

  return {
    evidence,
    fitPanel,
    changes: latestChanges(folder, LONGEST_PATCH),
    review: () => review,
    scored: () => scored,
    candidates,
    change(change) {
      const isOfCause = change.field === "ruling" || change.field === "causeNote";
      const known = isOfCause ? failures : change.field.startsWith("finding") ? [...offered] : outcomes;
      if ("id" in change && !known.includes(change.id)) {
        throw usageError(
          "unknown_item",
          "This trial has no such outcome, failure or finding.",
          "Reload the page.",
        );
      }
      if (/fit/i.test(change.field) && !fitPanel)
        throw usageError(
          "unknown_item",
          "This trial has no choice whose fit could be judged.",
          "Reload the page.",
        );
      save(applied(review, change, now()));
    },
    recordProbes: (probes) => save({ ...review, probes }),
  };
}
