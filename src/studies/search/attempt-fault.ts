import type { Fault } from "../../record/formats/fault.ts";
import { remedyFor } from "./failures.ts";
import type { SearchCall, SearchFailure } from "./format.ts";
import type { Provider } from "./provider.ts";

/**
 * The first failure that should stop the agent. A refused query does not, nor a call that was cut off as the
 * agent ended.
 */
export function outageIn(calls: readonly SearchCall[]): SearchFailure | undefined {
  return calls.find(({ failure }) => failure && failure.kind !== "rejected" && failure.kind !== "interrupted")
    ?.failure;
}

/**
 * The fault that voids an attempt whose searches did not work. A refused query is no fault if another got
 * through.
 */
export function searchFault(calls: readonly SearchCall[], neverConnected: boolean): Fault | undefined {
  const refusal = calls.some(({ ok }) => ok)
    ? undefined
    : calls.find(({ failure }) => failure?.kind === "rejected");
  const failure = outageIn(calls) ?? refusal?.failure;
  if (failure) {
    // A query may draw a 5xx, a refusal or a long wait, and a burst of them a 429.
    const isOutside =
      ["auth", "credit", "unreachable"].includes(failure.kind) ||
      (failure.kind === "rate_limit" && calls.length === 1);
    return {
      code: "search_failed",
      kind: failure.kind,
      cause: isOutside ? "outside" : "unknown",
      changedTask: true,
      detail: failure.reason,
      remedy: remedyFor(failure),
    };
  }
  return neverConnected ? { code: "never_connected", server: "search", cause: "outside" } : undefined;
}

/**
 * A failure is the provider's own if a plain search of pdesk's meets it too. That cannot show it of a rate limit,
 * which the agent's searches may have used up.
 */
export async function confirmFault(
  fault: Fault | undefined,
  provider: Provider,
  signal: AbortSignal,
): Promise<Fault | undefined> {
  if (fault?.code !== "search_failed" || fault.cause !== "unknown" || fault.kind === "rate_limit")
    return fault;
  const reply = await provider.search(
    { queries: ["weather"], depth: "balanced", maxResults: 1 },
    { runId: crypto.randomUUID(), signal },
  );
  return "failure" in reply && reply.failure.kind === fault.kind ? { ...fault, cause: "outside" } : fault;
}
