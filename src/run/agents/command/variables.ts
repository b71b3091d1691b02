import type { AgentChoice } from "../agent.ts";
import type { Setting } from "../driver.ts";

/** What a program that pdesk does not know is told of its trial. */
export function trialVariables(
  { model }: AgentChoice,
  { sandboxUrl, docsMcpUrl, searchMcpUrl }: Setting,
): Record<string, string> {
  return {
    ...(model !== undefined && { PDESK_MODEL: model, ANTHROPIC_MODEL: model }),
    ...(sandboxUrl && { PDESK_SANDBOX_URL: sandboxUrl }),
    ...(docsMcpUrl && { PDESK_MCP_URL: docsMcpUrl }),
    ...(searchMcpUrl && { PDESK_SEARCH_MCP_URL: searchMcpUrl }),
  };
}
