import type { Fault } from "../record/formats/fault.ts";
import { readLog } from "../record/log-reader.ts";
import { fileChunks } from "../system/text/file-chunks.ts";

/** The agent was at work when these were logged, so it may have brought them on. */
const WORDS = new Map<unknown, [what: string, remedy: string]>([
  [
    "upstream_down",
    ["A server behind the sandbox was down", "Check that it is up, and that no request ends it."],
  ],
  ["rate_limited", ["A server behind the sandbox was refusing everyone with 429", "Check its rate limit."]],
  ["internal_error", ["A request failed inside pdesk", "See the warning that was printed then."]],
]);

/** An agent's program connects as it starts, before any work, and carries on silently if it cannot. */
export const NEVER_CONNECTED: Fault = {
  kind: "mcp",
  cause: "outside",
  reason: "The agent never connected to the Docs MCP.",
  remedy: "Check that it can use an MCP server over HTTP.",
};

/** What our own log says of the time since the sandbox last started. */
export async function readSandboxLog(log: string): Promise<{ faults: Fault[]; mcpConnected: boolean }> {
  const faults = new Map<string, Fault>();
  let mcpConnected = false;
  await readLog(log, fileChunks(log), ({ evt, status, reason }) => {
    if (evt === "start") {
      faults.clear();
      mcpConnected = false;
    }
    if (evt === "mcp_handshake" && status === 200) mcpConnected = true;
    const words = evt === "environment_fault" && WORDS.get(reason);
    if (!words) return;
    const kind = String(reason);
    faults.set(kind, {
      kind,
      cause: "unknown",
      reason: `${words[0]} while the agent worked.`,
      remedy: words[1],
    });
  });
  return { faults: [...faults.values()], mcpConnected };
}
