import { usageError } from "../../system/error.ts";
import type { Capture, SealedQuestions, Slot } from "./format.ts";

/** The one pass, in order. The lift question is first asked with the web off, so that its score owes the web nothing. */
export function firstPass({ questions, kind }: SealedQuestions): Slot[] {
  return questions.flatMap((question) => {
    const slot = { label: question.id, question, web: kind !== "web off", retryOf: null, retryReason: null };
    return question.lift && slot.web
      ? [{ ...slot, label: `${question.id}.web-off`, web: false }, slot]
      : [slot];
  });
}

/** Each observation has one successor, so that a command that is given again asks nothing more. */
export function retryOf(label: string, reason: string | null, captures: readonly Capture[]): Slot {
  const earlier = captures.find((each) => each.label === label);
  if (!earlier) {
    const asked = captures.map((each) => each.label).join(", ");
    const remedy = asked ? `Give one of: ${asked}.` : "Leave out --retry.";
    throw usageError("not_asked", `"${label}" has not been asked, so it cannot be retried.`, remedy);
  }
  const { question, web } = earlier;
  const first = earlier.retryOf ?? label;
  const number = captures.filter((each) => (each.retryOf ?? each.label) === first).indexOf(earlier) + 1;
  return { label: `${first}.retry-${number}`, question, web, retryOf: first, retryReason: reason };
}
