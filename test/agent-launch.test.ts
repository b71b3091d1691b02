import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { claude as claudeCode } from "../src/run/agents/claude/definition.ts";
import { sandboxMode } from "../src/run/agents/codex/definition.ts";
import { run, runTasks, task } from "./support/agents.ts";
import { folder, PROJECT } from "./support/pdesk.ts";
import { KEY } from "./support/providers.ts";

describe("an ACP agent", () => {
  const adapter = () => folder({ "adapter.cjs": readFileSync(join(PROJECT, "test/support/acp-agent.cjs")) });
  const ACP = `acp:${process.execPath} adapter.cjs`;
  const NO_MCP = ["--env", "NO_MCP=1"];
  const listing = (id, name) => ({ type: "env_var", id, name: id, vars: [{ name }] });

  test.concurrent.each([
    ["lists", [listing("first-api-key", "FIRST_KEY"), listing("second", "OPENAI_API_KEY")], "second"],
    ["is named for", ["vendor-api-key", "openai-api-key"].map((id) => ({ id, name: id })), "openai-api-key"],
  ])("logs in by the method that %s the variable that is set", async (_, methods, login) => {
    const { attempts, fileOf, stderr } = await runTasks(ACP, [task("look")], {
      cwd: adapter(),
      env: { OPENAI_API_KEY: KEY },
      args: ["--env", `METHODS=${JSON.stringify(methods)}`],
    });
    expect(attempts, stderr).toHaveLength(1);
    expect(JSON.parse(fileOf(attempts[0], "made"))).toEqual({ login });
  });

  test.concurrent("that takes no MCP server over HTTP is refused before any attempt, if an arm has one", async () => {
    const refused = await run(["parts-desk", "--agent", ACP, "--arms", "html,html+mcp", ...NO_MCP], {
      cwd: adapter(),
    });
    expect([refused.code, refused.attempts, refused.stderr]).toEqual([
      3,
      [],
      expect.stringContaining("mcpCapabilities.http"),
    ]);
    const without = await run(["parts-desk", "--agent", ACP, "--arms", "html", ...NO_MCP], {
      cwd: adapter(),
    });
    expect([without.code, without.attempts.length]).toEqual([0, 1]);
  });
});

test.each([
  ["bubblewrap", "linux", "danger-full-access"],
  ["seatbelt", "darwin", "danger-full-access"],
  ["none", "linux", "danger-full-access"],
  ["none", "darwin", "workspace-write"],
])("with the confinement %s on %s, Codex's own sandbox is %s", (confinement, platform, mode) => {
  expect(sandboxMode(confinement, platform)).toBe(mode);
});

test("Claude Code is started with only the trial's settings and MCP servers", () => {
  const { argv } = claudeCode.builtIn.launch("claude", {}, { prompt: "" });
  expect(argv.join(" ")).toContain(" --setting-sources user,project --strict-mcp-config ");
});
