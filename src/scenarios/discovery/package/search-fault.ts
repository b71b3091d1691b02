import type { AgentRun } from "../../../agents/agent.ts";
import type { SearchCall, SearchFailure } from "../../../formats/search.ts";
import { remedyFor } from "../../../search/failures.ts";

/** A failure that no query brings on. An agent that ends in the middle of a call has `interrupted` it. */
export function outageIn(calls: readonly SearchCall[]): SearchFailure | undefined {
  return calls.find(({ failure }) => failure && failure.kind !== "rejected" && failure.kind !== "interrupted")
    ?.failure;
}

/** Why what the agent found says nothing of the web. A refusal is a bad query's doing only if another got through. */
export function searchFault(calls: readonly SearchCall[], neverConnected: boolean): AgentRun["fault"] {
  const refusal = calls.some(({ ok }) => ok)
    ? undefined
    : calls.find(({ failure }) => failure?.kind === "rejected");
  const failure = outageIn(calls) ?? refusal?.failure;
  if (failure)
    return { kind: failure.kind, reason: `A search failed: ${failure.reason}.`, remedy: remedyFor(failure) };
  if (!neverConnected) return undefined;
  return {
    kind: "searchMcp",
    reason: "The agent never connected to pdesk's search tools.",
    remedy: "Check that it can use an MCP server over HTTP.",
  };
}
