import type { ConfinementKind } from "../../../record/formats/check.ts";
import { shellWord } from "../../../system/shell/word.ts";
import type { AgentChoice } from "../agent.ts";
import type { BuiltIn, KnownAgent, Output } from "../definition.ts";
import { type McpServer, mcpServersOf } from "../driver.ts";
import { CODEX_CONFIG, codexAccess, OPENAI_GATEWAY, OPENAI_URL } from "./access.ts";
import { readCodexError, watchCodex } from "./watch.ts";

/** What Codex is kept from, however it is started. */
const SWITCHES = {
  web_search: "disabled",
  cli_auth_credentials_store: "file",
  check_for_update_on_startup: false,
  analytics: { enabled: false },
  // A subscription would bring the connectors and plugins of the user's account.
  features: { apps: false, plugins: false },
};

type Config = Record<string, string | boolean | string[]>;

/**
 * Codex's own sandbox cannot start inside Seatbelt, and adds nothing inside bubblewrap. On Linux it is bubblewrap too,
 * so where pdesk's does not work, no command would run in it.
 */
export function sandboxMode(confinement: ConfinementKind, platform: NodeJS.Platform): string {
  return confinement === "none" && platform === "darwin" ? "workspace-write" : "danger-full-access";
}

function settings({ confinement }: AgentChoice): Config {
  return {
    approval_policy: "never",
    sandbox_mode: sandboxMode(confinement.kind, process.platform),
    "sandbox_workspace_write.network_access": true,
    // The environment is an allow-list already, and the task may need a key that is on it.
    "shell_environment_policy.inherit": "all",
    "shell_environment_policy.ignore_default_excludes": true,
    // As a flag, it also wins over a config.toml that an earlier round left in the workspace.
    web_search: SWITCHES.web_search,
  };
}

/** Its one web tool both searches and opens pages, at OpenAI, so it is held to the docs' host. */
function webToolFor(url: string): Config {
  return { web_search: "live", "tools.web_search.allowed_domains": [new URL(url).hostname] };
}

function mcpServer({ name, url }: McpServer): Config {
  const server = `mcp_servers.${name}`;
  return {
    [`${server}.url`]: url,
    [`${server}.required`]: true,
    [`${server}.default_tools_approval_mode`]: "approve",
  };
}

const output: Output = {
  beginsWith: ({ type }) => type === "thread.started",
  watch: (context) => ({
    onRow: watchCodex(context.progress, mcpServersOf(context)),
    onEnd: () => readCodexError(context),
  }),
  modelErrors: [
    /^ERROR: (unexpected status [45]\d\d|exceeded retry limit|stream disconnected|Quota exceeded|To use Codex)/,
  ],
};

const builtIn: BuiltIn = {
  install: "npm install -g @openai/codex",
  needs: {},
  harbor: { agent: "codex", maker: "openai" },
  startByHand: ({ name, url }) =>
    `codex -c ${shellWord(`mcp_servers.${name}.url="${url}"`)} -c sandbox_workspace_write.network_access=true`,
  settings,
  launch(program, choice, context) {
    const { prompt, workspace, home, progress, session } = context;
    const servers = mcpServersOf(context);
    const config: Config = {
      ...settings(choice),
      ...(context.publicDocsUrl !== undefined && webToolFor(context.publicDocsUrl)),
      "sandbox_workspace_write.writable_roots": [home, `${workspace}/.git`],
      ...(choice.model !== undefined && { model: choice.model }),
      ...Object.fromEntries(servers.flatMap((server) => Object.entries(mcpServer(server)))),
    };
    const flags = Object.entries(config).flatMap(([name, value]) => [
      "-c",
      `${name}=${JSON.stringify(value)}`,
    ]);
    const resumed = session === undefined ? [] : ["resume", "--", session];
    return {
      argv: [program, "exec", "--json", "--skip-git-repo-check", ...flags, ...resumed, "-"],
      env: {},
      input: prompt,
      ...output.watch(context),
      onText(line) {
        const server = servers.find(({ name }) => line.includes(`${name}:`)) ?? servers[0];
        if (server && /required MCP servers? failed/i.test(line)) progress.lostMcp(server.name, line);
      },
    };
  },
};

export const codex: KnownAgent = {
  kind: "known",
  id: "codex",
  name: "Codex",
  program: "codex",
  statesCost: false,
  builtIn,
  access: codexAccess,
  variables: {
    choosing: /^(OPENAI|CODEX)_(\w+_)?(BASE_URL|API_KEY|TOKEN)$/,
    gateways: OPENAI_GATEWAY,
    passedOn: { toCommands: [], toAcp: [/^OPENAI_(API_KEY|BASE_URL)$/] },
    route: ({ OPENAI_BASE_URL: gateway }) => ({ urls: [gateway ?? OPENAI_URL], gateway }),
    model: null,
  },
  home: {
    folder: ".codex",
    skills: ".agents/skills",
    instructions: ".codex/AGENTS.md",
    settings: () => ({ [CODEX_CONFIG]: SWITCHES }),
    env: () => ({}),
  },
  sessions: { folder: "sessions", copyPath: (path) => (path.endsWith(".jsonl") ? path : undefined) },
  output,
  acp: null,
};
