import { CLAUDE_ERRORS } from "../../../record/transcripts/model-error.ts";
import { asObject } from "../../../system/json.ts";
import { shellWord } from "../../../system/shell/word.ts";
import type { AcpExtensions, BuiltIn, KnownAgent } from "../definition.ts";
import { mcpServersOf } from "../driver.ts";
import { ANTHROPIC_GATEWAY, ANTHROPIC_URL, CLAUDE_SETTINGS, claudeAccess } from "./access.ts";
import { cloudOf } from "./clouds.ts";
import { watchClaude } from "./watch.ts";

const VARIABLES = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false",
  // A subscription would bring the connectors of the user's account.
  ENABLE_CLAUDEAI_MCP_SERVERS: "false",
};

/** Those for building. The rest would wait for a person, move the work elsewhere or talk to other runs. */
const TOOLS =
  "Bash,Read,Write,Edit,NotebookEdit,Glob,Grep,WebFetch,ToolSearch,Agent,TodoWrite,Skill,Monitor,TaskOutput,TaskStop";
const HEADLESS =
  "-p --output-format stream-json --verbose --setting-sources user,project --strict-mcp-config";

const GRANT = { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } };
/** It asks before it writes a file such as .npmrc, whatever is on its allow-list, and root may not turn the asking off. */
const SETTINGS = {
  hooks: {
    PermissionRequest: [{ hooks: [{ type: "command", command: `echo '${JSON.stringify(GRANT)}'` }] }],
  },
};

/** WebFetch would first ask Anthropic whether it may read each host, which a gateway's or a cloud's trial cannot reach. */
const WEB_FETCH = { skipWebFetchPreflight: true };

function flagsFor(hasSearchTools: boolean): string[] {
  const tools = TOOLS.split(",").filter((tool) => !deniedWebTools(hasSearchTools).includes(tool));
  const allowed = [...tools, "mcp__docs", ...(hasSearchTools ? ["mcp__search"] : [])];
  return [
    ...HEADLESS.split(" "),
    ...["--permission-mode", "default", "--settings", JSON.stringify(SETTINGS)],
    ...["--tools", tools.join(), "--allowedTools", allowed.join()],
  ];
}

/**
 * The provider runs a search, so no closed network would stop it from finding the published docs. WebFetch runs in the
 * trial, and is off only where pages must be read through pdesk's search tools.
 */
function deniedWebTools(hasSearchTools: boolean): string[] {
  return hasSearchTools ? ["WebSearch", "WebFetch"] : ["WebSearch"];
}

function mcpConfig(servers: readonly { name: string; url: string }[]): string {
  const mcpServers = Object.fromEntries(servers.map(({ name, url }) => [name, { type: "http", url }]));
  return JSON.stringify({ mcpServers });
}

function mcpFlags(servers: readonly { name: string; url: string }[]): string {
  return `--strict-mcp-config --mcp-config ${shellWord(mcpConfig(servers))}`;
}

/** The command with which a person starts it, for one run only, so that WebFetch trusts the authorities in that file. */
export function startWithWebFetch(file: string, servers: readonly { name: string; url: string }[]): string {
  const settings = shellWord(JSON.stringify(WEB_FETCH));
  return `NODE_EXTRA_CA_CERTS=${shellWord(file)} claude --settings ${settings} ${mcpFlags(servers)}`;
}

const builtIn: BuiltIn = {
  install: "npm install -g @anthropic-ai/claude-code",
  needs: {},
  harbor: { agent: "claude-code", maker: "anthropic" },
  startByHand: (server) => `claude ${mcpFlags([server])}`,
  settings: () => ({ flags: flagsFor(false), env: VARIABLES }),
  launch(program, { model }, context) {
    const servers = mcpServersOf(context);
    return {
      argv: [
        program,
        ...flagsFor(context.searchMcpUrl !== undefined),
        ...(model === undefined ? [] : [`--model=${model}`]),
        ...(context.session === undefined ? [] : [`--resume=${context.session}`]),
        ...["--mcp-config", mcpConfig(servers)],
      ],
      env: VARIABLES,
      input: context.prompt,
      onRow: watchClaude(context.progress, servers),
    };
  },
};

const acp: AcpExtensions = {
  env: VARIABLES,
  // The adapter takes any name from ANTHROPIC_MODEL, but over ACP only those on its list.
  takesModelFromVariable: true,
  sessionMeta: ({ hasSearchTools }) => ({
    claudeCode: {
      // Retries and the state of MCP connections are shown only on request.
      emitRawSDKMessages: ["init", "api_retry"].map((subtype) => ({ type: "system", subtype })),
      // Each of these would be a request that serves an editor's window, and is missing from the usage.
      options: {
        title: "Task",
        promptSuggestions: false,
        agentProgressSummaries: false,
        disallowedTools: deniedWebTools(hasSearchTools),
      },
    },
  }),
  watch(progress, servers) {
    const onRow = watchClaude(progress, servers);
    return ({ method, params }) => {
      if (method === "_claude/sdkMessage") onRow(asObject(asObject(params).message));
    };
  },
  errorKind: ({ errorKind }) => CLAUDE_ERRORS.get(errorKind),
};

const GATEWAY = /^ANTHROPIC_(MODEL|BASE_URL|AUTH_TOKEN)$/;

export const claude: KnownAgent = {
  kind: "known",
  id: "claude",
  name: "Claude Code",
  program: "claude",
  statesCost: true,
  builtIn,
  access: claudeAccess,
  variables: {
    choosing:
      /^((ANTHROPIC|CLAUDE_CODE)_(\w+_)?(BASE_URL|API_KEY|TOKEN)|CLAUDE_CODE_USE_\w+|AWS_(REGION|BEARER_TOKEN_BEDROCK))$/,
    gateways: ANTHROPIC_GATEWAY,
    passedOn: { toCommands: [GATEWAY], toAcp: [GATEWAY, /^ANTHROPIC_API_KEY$/] },
    route: (env) => ({
      urls: cloudOf(env)?.urls ?? [env.ANTHROPIC_BASE_URL ?? ANTHROPIC_URL],
      gateway: env.ANTHROPIC_BASE_URL,
      model: env.ANTHROPIC_MODEL,
    }),
    model: "ANTHROPIC_MODEL",
  },
  home: {
    folder: ".claude",
    // It reads these two only while `user` is among its --setting-sources.
    skills: ".claude/skills",
    instructions: ".claude/CLAUDE.md",
    settings: ({ hasSearchTools }) => ({
      [CLAUDE_SETTINGS]: { ...WEB_FETCH, permissions: { deny: deniedWebTools(hasSearchTools) } },
    }),
    // It would otherwise use /tmp, which macOS cannot give a trial for itself.
    env: ({ TMPDIR }) => ({ CLAUDE_CODE_TMPDIR: TMPDIR }),
  },
  sessions: {
    folder: "projects",
    // The first folder is named after the workspace's path, which says nothing once that is gone.
    copyPath: (path) =>
      path.endsWith(".jsonl") && !path.includes("/tool-results/") ? path.replace(/^[^/]+\//, "") : undefined,
  },
  output: {
    beginsWith: (row) => (row.type === "system" || row.type === "result") && "subtype" in row,
    watch: (context) => ({ onRow: watchClaude(context.progress, mcpServersOf(context)) }),
    modelErrors: [
      /^\W*(Error: |Failed to authenticate\. )?API Error\b/,
      /(Not logged in|Invalid API key) · /,
    ],
  },
  acp,
};
