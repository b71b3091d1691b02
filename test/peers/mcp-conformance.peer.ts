import { afterAll, expect, test } from "bun:test";
import { join } from "node:path";
import { searchTools } from "../../src/studies/discovery/search-tools.ts";
import { serveTools } from "../../src/studies/search/tool-server.ts";
import { folder, PROJECT, serve } from "../support/pdesk.ts";

const SUITE = join(PROJECT, ".tools/conformance/node_modules/.bin/conformance");
/** The others ask for sessions, or for tools, prompts and resources of the suite's own. */
const SCENARIOS = ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"];

const sandbox = await serve(["--docs-mode", "html+mcp", "--runtime-mcp"]);
// No scenario calls a tool, so these need no search session.
const search = serveTools(searchTools(undefined));
afterAll(() => Promise.all([sandbox.stop(), search[Symbol.asyncDispose]()]));

test.concurrent.each([
  ["the Docs MCP", `${sandbox.url}/mcp`],
  ["the runtime MCP", `${sandbox.url}/runtime-mcp`],
  ["the search tools", search.mcpUrl],
])("%s passes the conformance scenarios that apply to any server", async (_, url) => {
  for (const scenario of SCENARIOS) {
    // The suite needs Node 22 or Bun.
    const run = Bun.spawn([process.execPath, SUITE, "server", "--url", url, "--scenario", scenario], {
      cwd: folder(),
      env: { NO_COLOR: "1" },
      stderr: "pipe",
    });
    const printed = (await Promise.all([run.stdout.text(), run.stderr.text()])).join("");
    expect(printed).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
    expect(await run.exited).toBe(0);
  }
});
