import type { AgentRun } from "../agents/agent.ts";
import { fileChunks } from "../evidence/file-chunks.ts";
import { readLog } from "../evidence/log-reader.ts";

/** Faults that the agent can neither cause nor work around. An API's own 5xx may be its answer to a bad request. */
const VOIDING = new Set(["upstream_down", "rate_limited", "internal_error"]);

/** What our own log says went wrong since the sandbox last started. An agent carries on silently without its MCP. */
export async function sandboxFault(log: string, needsMcp: boolean): Promise<AgentRun["fault"]> {
  let connected = false;
  let fault: string | undefined;
  await readLog(log, fileChunks(log), ({ evt, status, reason }) => {
    if (evt === "start") [connected, fault] = [false, undefined];
    if (evt === "mcp_handshake" && status === 200) connected = true;
    if (evt === "environment_fault" && VOIDING.has(String(reason))) fault ??= String(reason);
  });
  if (fault) {
    const reason = `The sandbox logged an environment fault: ${fault.replace("_", " ")}.`;
    return { kind: fault, reason, remedy: "Check that the API is up and within its rate limit." };
  }
  if (connected || !needsMcp) return undefined;
  return {
    kind: "mcp",
    reason: "The agent never connected to the Docs MCP.",
    remedy: "Check that it can use an MCP server over HTTP.",
  };
}
