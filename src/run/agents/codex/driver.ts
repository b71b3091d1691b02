import type { ConfinementKind } from "../../../record/formats/check.ts";
import { installOf } from "../../../system/process/toolchains.ts";
import type { AgentChoice } from "../agent.ts";
import type { Driver } from "../driver.ts";
import { CODEX_SWITCHES } from "../home-settings.ts";
import { type McpServer, mcpServersOf } from "../mcp-servers.ts";
import { requireProgram, versionOf } from "../program.ts";
import { codexAccess } from "./access.ts";
import { readCodexError, watchCodex } from "./watch.ts";

type Config = Record<string, string | boolean | string[]>;

/**
 * Codex's own sandbox cannot start inside Seatbelt, and adds nothing inside bubblewrap. On Linux it is bubblewrap too,
 * so where pdesk's does not work, no command would run in it.
 */
export function sandboxMode(confinement: ConfinementKind, platform: NodeJS.Platform): string {
  return confinement === "none" && platform === "darwin" ? "workspace-write" : "danger-full-access";
}

export async function codexDriver(choice: AgentChoice): Promise<Driver> {
  const program = requireProgram("codex", choice, "Install it with `npm install -g @openai/codex`.");
  const settings: Config = {
    approval_policy: "never",
    sandbox_mode: sandboxMode(choice.confinement.kind, process.platform),
    "sandbox_workspace_write.network_access": true,
    // The environment is an allow-list already, and the task may need a key that is on it.
    "shell_environment_policy.inherit": "all",
    "shell_environment_policy.ignore_default_excludes": true,
    // As a flag, it also wins over a config.toml that an earlier round left in the workspace.
    web_search: CODEX_SWITCHES.web_search,
  };
  return {
    ...codexAccess(),
    name: "Codex",
    about: { name: "codex", version: await versionOf(program, choice), settings },
    connectsToMcp: true,
    readable: installOf(program),
    launch(setting) {
      const { prompt, workspace, home, progress } = setting;
      const servers = mcpServersOf(setting);
      const config: Config = {
        ...settings,
        "sandbox_workspace_write.writable_roots": [home, `${workspace}/.git`],
        ...(choice.model !== undefined && { model: choice.model }),
        ...Object.fromEntries(servers.flatMap((server) => Object.entries(mcpServer(server)))),
      };
      const flags = Object.entries(config).flatMap(([name, value]) => [
        "-c",
        `${name}=${JSON.stringify(value)}`,
      ]);
      return {
        argv: [program, "exec", "--json", "--skip-git-repo-check", ...flags, "-"],
        env: {},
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

function mcpServer({ name, url }: McpServer): Config {
  const server = `mcp_servers.${name}`;
  return {
    [`${server}.url`]: url,
    [`${server}.required`]: true,
    [`${server}.default_tools_approval_mode`]: "approve",
  };
}
