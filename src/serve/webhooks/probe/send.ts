import { environmentError } from "../../../system/error.ts";
import type { Send } from "../../../system/process/network/streams.ts";
import { type Answer, post } from "../post.ts";
import type { Probe } from "./build.ts";

export interface Sent {
  probe: Probe;
  /** Absent for a probe that does not apply. */
  answer?: Answer;
}

/** Sends the probes one after another. Throws if the first gets no answer, since nothing can be judged then. */
export async function sendProbes(
  url: URL,
  probes: readonly Probe[],
  timeoutMs?: number,
  send?: Send,
): Promise<Sent[]> {
  const sent: Sent[] = [];
  for (const probe of probes) {
    const answer = "request" in probe ? await post(url, probe.request, timeoutMs, send) : undefined;
    if (sent.length === 0 && (answer?.kind === "unreachable" || answer?.kind === "timeout")) {
      const remedy = "Start the receiver, and check the URL's scheme, host and port.";
      throw environmentError("unreachable", `Cannot reach ${url.origin}: ${answer.reason}.`, remedy);
    }
    sent.push({ probe, answer });
  }
  return sent;
}
