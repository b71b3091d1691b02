import { type Answer, isAccepted } from "../post.ts";

/** What an answer says of the receiver. `unseen` says nothing: its verifier may never have run. */
export type Reaction = "accepted" | "refused" | "redirected" | "crashed" | "unseen";

export function reactionOf(answer: Answer): Reaction {
  if (answer.kind !== "status") return answer.kind === "unreachable" ? "unseen" : "crashed";
  if (isAccepted(answer)) return "accepted";
  if (answer.status === 429) return "unseen";
  if (answer.status >= 500) return "crashed";
  return answer.status >= 400 ? "refused" : "redirected";
}
