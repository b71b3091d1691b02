import { isCopilotEvent } from "../../../record/transcripts/copilot/reader.ts";
import { kindOfStatus } from "../../../record/transcripts/model-error.ts";
import { textOf } from "../../../record/transcripts/values.ts";
import { asObject, type JsonObject } from "../../../system/json.ts";
import { shellWord } from "../../../system/shell/word.ts";
import type { BuiltIn, KnownAgent } from "../definition.ts";
import { type LaunchContext, mcpServersOf } from "../driver.ts";
import type { ReportedError } from "../progress.ts";
import { COPILOT_GATEWAY, copilotAccess } from "./access.ts";

const FLAGS = [
  "--output-format=json",
  "--allow-all",
  "--no-ask-user",
  "--no-auto-update",
  "--no-remote-export",
  "--disable-builtin-mcps",
];
/** These run on GitHub's servers. */
const REMOTE_TOOLS = ["web_search", "semantic_code_search"];

/** The values of `errorType` that say whose doing an error is. */
const ERRORS = new Map<unknown, ReportedError["kind"]>([
  ["authentication", "auth"],
  ["quota", "quota"],
  ["rate_limit", "quota"],
  ["context_limit", "own"],
]);

function mcpConfig(servers: readonly { name: string; url: string }[]): string {
  const entries = servers.map(({ name, url }) => [name, { type: "http", url, tools: ["*"] }]);
  return JSON.stringify({ mcpServers: Object.fromEntries(entries) });
}

const builtIn: BuiltIn = {
  install: "npm install -g @github/copilot",
  needs: {},
  harbor: { agent: "copilot-cli", maker: "anthropic" },
  startByHand: (server) => `copilot --additional-mcp-config ${shellWord(mcpConfig([server]))}`,
  settings: () => ({ flags: FLAGS, excludedTools: REMOTE_TOOLS }),
  launch(program, { model }, context) {
    const { prompt, progress, session, searchMcpUrl } = context;
    // It names its session only in its result, which a run that is stopped never prints.
    progress.session = session ?? crypto.randomUUID();
    return {
      argv: [
        program,
        ...FLAGS,
        `--excluded-tools=${[...REMOTE_TOOLS, ...(searchMcpUrl ? ["web_fetch"] : [])].join()}`,
        `--additional-mcp-config=${mcpConfig(mcpServersOf(context))}`,
        `--session-id=${progress.session}`,
        ...(model === undefined ? [] : [`--model=${model}`]),
      ],
      env: {},
      input: prompt,
      onRow: watchCopilot(context),
    };
  },
};

export const copilot: KnownAgent = {
  kind: "known",
  id: "copilot",
  name: "Copilot CLI",
  program: "copilot",
  statesCost: false,
  builtIn,
  access: copilotAccess,
  variables: {
    choosing: /^COPILOT_(PROVIDER_\w+|GITHUB_TOKEN)$/,
    gateways: COPILOT_GATEWAY,
    passedOn: { toCommands: [], toAcp: [] },
    route: () => ({ urls: [] }),
    model: null,
  },
  home: {
    folder: ".copilot",
    skills: ".agents/skills",
    instructions: ".copilot/copilot-instructions.md",
    // Its web search is a tool of the first of these.
    settings: () => ({ ".copilot/settings.json": { disabledMcpServers: ["github-mcp-server", "githubiq"] } }),
    env: () => ({}),
  },
  sessions: {
    folder: "session-state",
    copyPath: (path) => (/^[^/]+\/events\.jsonl$/.test(path) ? path : undefined),
  },
  output: {
    beginsWith: isCopilotEvent,
    watch: (context) => ({ onRow: watchCopilot(context) }),
    modelErrors: [],
  },
  acp: null,
};

/** Follows what Copilot CLI prints as `json`. */
function watchCopilot(context: LaunchContext): (row: JsonObject) => void {
  const { progress } = context;
  let failure: ReportedError | undefined;
  return (row) => {
    const data = asObject(row.data);
    const { statusCode: status } = data;
    if (/^assistant\.(message|reasoning)/.test(String(row.type))) {
      failure = undefined;
      if (row.type === "assistant.message" && !row.agentId && data.content)
        progress.lastWords = textOf(data.content);
      progress.spoke();
    } else if (row.type === "model.call_failure")
      progress.retried(
        status
          ? { text: `HTTP ${status}`, kind: kindOfStatus(status) }
          : { text: "its requests got no answer", kind: "connection" },
      );
    else if (row.type === "session.error" && !row.agentId) {
      const text = `${status ? `HTTP ${status}, ` : ""}${textOf(data.message)}`;
      failure = { text, kind: ERRORS.get(data.errorType) ?? kindOfStatus(status) ?? progress.retrying?.kind };
    } else if (row.type === "session.mcp_server_status_changed" && data.status === "failed") {
      const server = mcpServersOf(context).find(({ name }) => name === data.serverName);
      if (server) progress.lostMcp(server.name, textOf(data.error));
    } else if (row.type === "result")
      progress.finished(
        failure ?? (row.exitCode === 0 ? undefined : { text: `exit status ${row.exitCode}` }),
      );
  };
}
