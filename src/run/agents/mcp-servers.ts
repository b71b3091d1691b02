import type { Assignment } from "./agent.ts";

/** The servers that pdesk hands out, by the name under which an agent knows each. */
const MCP_SERVERS = ["docs", "search"] as const;

export interface McpServer {
  name: (typeof MCP_SERVERS)[number];
  url: string;
}

export function mcpServersOf({
  docsMcpUrl,
  searchMcpUrl,
}: Pick<Assignment, "docsMcpUrl" | "searchMcpUrl">): McpServer[] {
  const urls = { docs: docsMcpUrl, search: searchMcpUrl };
  return MCP_SERVERS.flatMap((name) => (urls[name] ? { name, url: urls[name] } : []));
}
