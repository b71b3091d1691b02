import type { JsonObject } from "../../system/json.ts";
import type { Assignment } from "./agent.ts";
import type { Progress } from "./progress.ts";
import type { Access } from "./provider.ts";

/** The servers that pdesk hands out, by the name under which an agent knows each. */
const MCP_SERVERS = ["docs", "search"] as const;

/** An agent's definition, bound to the program and the settings that were found on this machine. */
export interface Driver extends Access {
  /** As it reads in a sentence. */
  name: string;
  about: Record<string, unknown>;
  connectsToMcp: boolean;
  /** The installed files that a trial must be able to read to start it. */
  readable: readonly string[];
  /** The user's files that its command line names. */
  named?: readonly string[];
  /** A command may be anything, so it is never started for a check, and its exit status is its claim. */
  isCommand?: boolean;
  launch(context: LaunchContext): Launch;
}

/** What one run of an agent is given. */
export interface LaunchContext
  extends Pick<
    Assignment,
    "prompt" | "workspace" | "docsMcpUrl" | "searchMcpUrl" | "sandboxUrl" | "publicDocsUrl"
  > {
  home: string;
  env: Record<string, string>;
  progress: Progress;
  /** Later runs will hand it that MCP server, though this one does not. */
  needsMcp?: McpServer["name"];
  /** The saved session to go on with, as `progress.session` of an earlier run gave it. */
  session?: string;
}

/** How to start one run of an agent, and what to do with its output. */
export interface Launch {
  argv: string[];
  /** Added to the environment. Only `--env` and an arm override them. */
  env: Record<string, string>;
  /** Further keys for its settings files, by their paths from HOME, where it takes them from no flag. */
  settings?: Record<string, JsonObject>;
  /** All of its input, unless it has `converse`. */
  input?: string;
  /** Settles when there is no more to say. What it sends is recorded. */
  converse?(send: (message: JsonObject) => void): Promise<void>;
  /** Called with each JSON object that it prints. */
  onRow(row: JsonObject): void;
  /** Called with each other line, of stdout and stderr. */
  onText?(line: string): void;
  /** Called once it has ended. The code is undefined if pdesk stopped it. */
  onEnd?(exitCode: number | undefined): void | Promise<void>;
}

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
