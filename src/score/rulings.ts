import type { Failure } from "../record/formats/iteration.ts";
import type { Review } from "../record/formats/review.ts";
import type { JudgedOutcome, Rulings } from "../record/formats/score.ts";

/** A review's entries, each with the name of what it is about. Those that were taken back are left out. */
export function rulingsOf(
  review: Review,
  outcomes: readonly JudgedOutcome[],
  failures: readonly Failure[],
  stoppedAfterMs: number | null,
): Rulings {
  const causes = new Map(Object.entries(review.causes));
  return {
    outcomes: outcomes.flatMap(({ id, title }) => {
      const { status = null, agentsFault = false, note = "" } = review.outcomes[id] ?? {};
      return status || agentsFault || note.trim() ? { id, title, status, agentsFault, note } : [];
    }),
    causes: failures.flatMap(({ id, command }) => {
      const { ruling = null, note = "" } = causes.get(id) ?? {};
      return ruling || note.trim() ? { id, command, ruling, note } : [];
    }),
    findings: Object.entries(review.findings).flatMap(([id, { place = null, ruling, note }]) =>
      ruling || note.trim() ? { id, place, ruling, note } : [],
    ),
    stoppedAfterMs,
  };
}
