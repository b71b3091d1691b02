import * as v from "valibot";
import { VerdictStatus } from "../../record/formats/check.ts";
import { FindingRuling, Fit, Note, type Review, Ruling } from "../../record/formats/review.ts";

/** One control of the page, with its new value. An empty choice takes a mark back. */
export const Change = v.variant("field", [
  v.object({ field: v.literal("status"), id: v.string(), value: v.union([VerdictStatus, v.literal("")]) }),
  v.object({ field: v.literal("ruling"), id: v.string(), value: v.union([Ruling, v.literal("")]) }),
  v.object({ field: v.literal("finding"), id: v.string(), value: v.union([FindingRuling, v.literal("")]) }),
  v.object({ field: v.picklist(["outcomeNote", "causeNote", "findingNote"]), id: v.string(), value: Note }),
  v.object({ field: v.picklist(["built", "ran", "judged", "caveats", "fitNote"]), value: Note }),
  v.object({ field: v.picklist(["choiceFit", "targetFit"]), value: v.union([Fit, v.literal("")]) }),
  v.object({ field: v.literal("agentsFault"), id: v.string(), value: v.boolean() }),
  v.object({ field: v.literal("clock"), value: v.picklist(["stop", "undo"]) }),
]);

export type Change = v.InferOutput<typeof Change>;

export function applied(review: Review, change: Change, now: number): Review {
  const outcome = (id: string, part: Partial<Review["outcomes"][string]>): Review => ({
    ...review,
    outcomes: { ...review.outcomes, [id]: { status: null, note: "", ...review.outcomes[id], ...part } },
  });
  const cause = (id: string, part: Partial<Review["causes"][string]>): Review => ({
    ...review,
    causes: { ...review.causes, [id]: { ruling: null, note: "", ...review.causes[id], ...part } },
  });
  const finding = (id: string, part: Partial<Review["findings"][string]>): Review => ({
    ...review,
    findings: { ...review.findings, [id]: { ruling: null, note: "", ...review.findings[id], ...part } },
  });
  switch (change.field) {
    case "status":
      return outcome(change.id, { status: change.value || null });
    case "outcomeNote":
      return outcome(change.id, { note: change.value });
    case "agentsFault":
      return outcome(change.id, { agentsFault: change.value });
    case "ruling":
      return cause(change.id, { ruling: change.value || null });
    case "causeNote":
      return cause(change.id, { note: change.value });
    case "finding":
      return finding(change.id, { ruling: change.value || null });
    case "findingNote":
      return finding(change.id, { note: change.value });
    case "choiceFit":
      return { ...review, fit: { ...review.fit, choice: change.value || null } };
    case "targetFit":
      return { ...review, fit: { ...review.fit, target: change.value || null } };
    case "fitNote":
      return { ...review, fit: { ...review.fit, note: change.value } };
    case "clock":
      return { ...review, clockStoppedAt: change.value === "stop" ? (review.clockStoppedAt ?? now) : null };
    case "caveats":
      return { ...review, caveats: change.value };
    default:
      return { ...review, people: { ...review.people, [change.field]: change.value } };
  }
}
