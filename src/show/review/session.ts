import type { JSX } from "hono/jsx/jsx-runtime";
import { type ExaminedEvidence, scoreEvidence } from "../../findings/score-trials.ts";
import type { WordedFinding } from "../../record/formats/finding.ts";
import { blankReview, type Review } from "../../record/formats/review.ts";
import { readReview, writeReview } from "../../record/review-file.ts";
import { outcomesOf } from "../../score/completion.ts";
import type { Evidence } from "../../score/evidence.ts";
import type { TrialScore } from "../../score/score-trial.ts";
import { environmentError, reasonOf, usageError } from "../../system/error.ts";
import { type Scored, wordedScores } from "../score-result.ts";
import { applied, type Change, partOf } from "./fields.ts";

/** Shows a choice that the agent made, with the fields for the reviewer's view of its fit. */
export type FitPanel = () => JSX.Element;

/** The review of one trial, in progress. What it shows has been saved. */
export interface Session {
  evidence: Evidence;
  fitPanel: FitPanel | undefined;
  review(): Review;
  score(): TrialScore | undefined;
  scored(): Scored;
  /** The findings as they would be with no ruling on them, so that a dismissed one can be taken back. */
  candidates(): WordedFinding[];
  change(change: Change): void;
  recordProbes(probes: Review["probes"]): void;
}

/** `claim` takes the trial's lock, where the caller does not hold it yet. */
export function openSession(
  evidence: ExaminedEvidence,
  folder: string,
  fitPanel?: FitPanel,
  claim?: () => void,
): Session {
  let review = evidence.review ?? blankReview();
  /** Of each finding that has been offered. A ruling on a cause can make one, and take it away again. */
  const places = new Map<string, string>();
  const rescore = (): { score?: TrialScore; scored: Scored; candidates: WordedFinding[] } => {
    const scores = scoreEvidence([{ ...evidence, review }]);
    const unruled = scoreEvidence([{ ...evidence, review: { ...review, findings: {} } }]);
    const candidates = wordedScores(unruled).result.findings;
    for (const { id, source, line, page } of candidates)
      places.set(id, source === null ? (page ?? "no page") : [source, line].filter(Boolean).join(":"));
    return { score: scores.trials[0]?.score, scored: wordedScores(scores), candidates };
  };
  let latest = rescore();

  let [isLocked, isCurrent] = [claim === undefined, claim === undefined];
  /** Another review may have saved since this one read the trial. */
  const takeOver = (): void => {
    if (isCurrent) return;
    if (!isLocked) claim?.();
    isLocked = true;
    review = readReview(folder) ?? blankReview();
    latest = rescore();
    isCurrent = true;
  };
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
    latest = rescore();
  };
  const exists = ({ field, id }: Change): boolean => {
    const { iterationList = [], uncountedFailures = [] } = latest.score?.row ?? {};
    switch (partOf(field)) {
      case "outcomes":
        return outcomesOf(evidence).some((outcome) => String(outcome.id) === id);
      case "causes":
        return [...iterationList, ...uncountedFailures].some((failure) => failure.id === id);
      case "findings":
        return places.has(id);
      case "fit":
        return fitPanel !== undefined;
      default:
        return true;
    }
  };

  return {
    evidence,
    fitPanel,
    review: () => review,
    score: () => latest.score,
    scored: () => latest.scored,
    candidates: () => latest.candidates,
    change(change) {
      takeOver();
      if (!exists(change))
        throw usageError(
          "unknown_item",
          "This trial has no such outcome, failure or finding.",
          "Reload the page.",
        );
      const next = applied(review, change);
      if (next === review) return;
      const finding = partOf(change.field) === "findings" ? next.findings[change.id] : undefined;
      if (finding) finding.place = places.get(change.id);
      save(next);
    },
    recordProbes(probes) {
      takeOver();
      save({ ...review, probes });
    },
  };
}
