import { installOf } from "../../process/toolchains.ts";
import type { AgentChoice } from "../agent.ts";
import type { Driver } from "../driver.ts";
import { type McpServer, mcpServersOf } from "../mcp-servers.ts";
import { CODEX_WITHOUT_WEB } from "../own-web-tools.ts";
import { requireProgram, versionOf } from "../program.ts";
import { CODEX_ACCESS } from "./access.ts";
import { readCodexError, watchCodex } from "./watch.ts";

type Config = Record<string, string | boolean | string[]>;

const CONFIG: Config = {
  approval_policy: "never",
  // On Linux its sandbox is bubblewrap too. Where pdesk's works it adds nothing, and elsewhere no command would run.
  sandbox_mode: process.platform === "darwin" ? "workspace-write" : "danger-full-access",
  "sandbox_workspace_write.network_access": true,
  // The environment is an allow-list already, and the task may need a key that is on it.
  "shell_environment_policy.inherit": "all",
  "shell_environment_policy.ignore_default_excludes": true,
  cli_auth_credentials_store: "file",
  check_for_update_on_startup: false,
  "analytics.enabled": false,
  // A subscription would bring the connectors and plugins of the user's account.
  "features.apps": false,
  "features.plugins": false,
};

export async function codexDriver(choice: AgentChoice): Promise<Driver> {
  const program = requireProgram("codex", choice, "Install it with `npm install -g @openai/codex`.");
  return {
    ...CODEX_ACCESS,
    name: "Codex",
    about: { name: "codex", version: await versionOf(program, choice), settings: CONFIG },
    connectsToMcp: true,
    readable: installOf(program),
    launch(setting) {
      const { prompt, workspace, home, env, searchMcpUrl, progress } = setting;
      const servers = mcpServersOf(setting);
      const key = env.CODEX_API_KEY || env.OPENAI_API_KEY;
      const config: Config = {
        ...CONFIG,
        "sandbox_workspace_write.writable_roots": [home, `${workspace}/.git`],
        ...(choice.model !== undefined && { model: choice.model }),
        ...(env.OPENAI_BASE_URL && gateway(env.OPENAI_BASE_URL)),
        ...Object.fromEntries(servers.flatMap((server) => Object.entries(mcpServer(server)))),
        ...(searchMcpUrl && CODEX_WITHOUT_WEB),
      };
      const flags = Object.entries(config).flatMap(([name, value]) => [
        "-c",
        `${name}=${JSON.stringify(value)}`,
      ]);
      return {
        argv: [program, "exec", "--json", "--skip-git-repo-check", ...flags, "-"],
        env: { ...(key && { CODEX_API_KEY: key }) },
        input: prompt,
        onRow: watchCodex(progress, servers),
        onEnd: () => readCodexError(setting),
        onText(line) {
          const server = servers.find(({ name }) => line.includes(`${name}:`)) ?? servers[0];
          if (server && /required MCP servers? failed/i.test(line)) progress.lostMcp(server.name, line);
        },
      };
    },
  };
}

/** The built-in provider would try WebSockets first, which few gateways speak. */
function gateway(url: string): Config {
  return {
    model_provider: "gateway",
    "model_providers.gateway.name": "gateway",
    "model_providers.gateway.base_url": url,
    "model_providers.gateway.wire_api": "responses",
    "model_providers.gateway.requires_openai_auth": true,
  };
}

function mcpServer({ name, url }: McpServer): Config {
  const server = `mcp_servers.${name}`;
  return {
    [`${server}.url`]: url,
    [`${server}.required`]: true,
    [`${server}.default_tools_approval_mode`]: "approve",
  };
}
