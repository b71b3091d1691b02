import { environmentError } from "../../../system/error.ts";
import type { Send } from "../../../system/process/network/streams.ts";
import { isAccepted, type PostAnswer, post } from "../post.ts";
import type { Probe } from "./build.ts";

export interface Sent {
  probe: Probe;
  /** Absent for a probe that does not apply. */
  answer?: PostAnswer;
}

/** What an answer says of the receiver. `unseen` says nothing: its verifier may never have run. */
export type Reaction = "accepted" | "refused" | "redirected" | "crashed" | "unseen";

/** Sends the probes one after another. Throws if the first gets no answer, since nothing can be judged then. */
export async function sendProbes(
  url: URL,
  probes: readonly Probe[],
  timeoutMs?: number,
  send?: Send,
): Promise<Sent[]> {
  const sent: Sent[] = [];
  const began = performance.now();
  for (const probe of probes) {
    const request = "request" in probe ? probe.request(url, performance.now() - began) : undefined;
    const answer = request && (await post(request.url, request, timeoutMs, send));
    if (sent.length === 0 && (answer?.kind === "unreachable" || answer?.kind === "timeout")) {
      const remedy = "Start the receiver, and check the URL's scheme, host and port.";
      throw environmentError("unreachable", `Cannot reach ${url.origin}: ${answer.reason}.`, remedy);
    }
    sent.push({ probe, answer });
  }
  return sent;
}

export function reactionOf(answer: PostAnswer): Reaction {
  if (answer.kind !== "status") return answer.kind === "unreachable" ? "unseen" : "crashed";
  if (isAccepted(answer)) return "accepted";
  if (answer.status === 429) return "unseen";
  if (answer.status >= 500) return "crashed";
  return answer.status >= 400 ? "refused" : "redirected";
}
