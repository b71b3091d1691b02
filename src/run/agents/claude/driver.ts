import { installOf } from "../../../system/process/toolchains.ts";
import type { AgentChoice } from "../agent.ts";
import type { Driver } from "../driver.ts";
import { claudeWebTools } from "../home-settings.ts";
import { mcpServersOf } from "../mcp-servers.ts";
import { requireProgram, versionOf } from "../program.ts";
import { CLAUDE_VARIABLES, claudeAccess } from "./access.ts";
import { watchClaude } from "./watch.ts";

/** Those for building. The rest would wait for a person, move the work elsewhere or talk to other runs. */
const TOOLS =
  "Bash,Read,Write,Edit,NotebookEdit,Glob,Grep,WebFetch,Agent,TodoWrite,Skill,Monitor,TaskOutput,TaskStop";
const HEADLESS =
  "-p --output-format stream-json --verbose --setting-sources user,project --strict-mcp-config";

const GRANT = { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } };
/** It asks before it writes a file such as .npmrc, whatever is on its allow-list, and root may not turn the asking off. */
const SETTINGS = {
  hooks: {
    PermissionRequest: [{ hooks: [{ type: "command", command: `echo '${JSON.stringify(GRANT)}'` }] }],
  },
};

function flagsFor(hasSearch: boolean): string[] {
  const tools = TOOLS.split(",").filter((tool) => !claudeWebTools(hasSearch).includes(tool));
  const allowed = [...tools, "mcp__docs", ...(hasSearch ? ["mcp__search"] : [])];
  return [
    ...HEADLESS.split(" "),
    ...["--permission-mode", "default", "--settings", JSON.stringify(SETTINGS)],
    ...["--tools", tools.join(), "--allowedTools", allowed.join()],
  ];
}

export async function claudeDriver(choice: AgentChoice): Promise<Driver> {
  const program = requireProgram(
    "claude",
    choice,
    "Install it with `npm install -g @anthropic-ai/claude-code`.",
  );
  const model = choice.model === undefined ? [] : [`--model=${choice.model}`];
  return {
    ...claudeAccess(),
    name: "Claude Code",
    about: {
      name: "claude",
      version: await versionOf(program, choice),
      settings: { flags: flagsFor(false), env: CLAUDE_VARIABLES },
    },
    connectsToMcp: true,
    readable: installOf(program),
    launch(setting) {
      const servers = mcpServersOf(setting);
      const mcpServers = Object.fromEntries(servers.map(({ name, url }) => [name, { type: "http", url }]));
      const flags = flagsFor(setting.searchMcpUrl !== undefined);
      return {
        argv: [program, ...flags, ...model, "--mcp-config", JSON.stringify({ mcpServers })],
        env: CLAUDE_VARIABLES,
        input: setting.prompt,
        onRow: watchClaude(setting.progress, servers),
      };
    },
  };
}
