import { expect, test } from "bun:test";
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { findBrowser } from "../src/grade/browser/find-browser.ts";
import { commitSeed } from "../src/system/process/git.ts";
import { specWith } from "./support/acme.ts";
import { barePath, programs } from "./support/agents.ts";
import { CHECK_MS, referenceApp } from "./support/parts-desk-apps.ts";
import { BINARY, folder, PROJECT, until } from "./support/pdesk.ts";
import { spending } from "./support/puppet.ts";
import { blocksOf, COMMANDS, commandsOf, EXAMPLE } from "./support/readme.ts";
import { scriptedAgent } from "./support/scripted-agent.ts";
import { localServer } from "./support/webhooks.ts";

const NODE = (await Bun.$`node -p process.execPath`.text()).trim();
/** It connects to the Docs MCP where it is given one, and builds nothing. */
const CLAUDE = `#!/bin/sh
[ "$1" = --version ] && exec echo 9.8.7
for url in $(echo "$@" | grep -o 'http[^" ]*/mcp'); do
  curl -so /dev/null $url -H Accept:application/json,text/event-stream --json '${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "a", version: "1" } } })}'
done${spending(100)}
`;
const tools = programs({
  claude: CLAUDE,
  node: `#!/bin/sh\nexec ${NODE} "$@"\n`,
});
const env = {
  PATH: barePath(dirname(BINARY), tools, dirname(Bun.which("npm"))),
  HOME: folder(),
  ANTHROPIC_API_KEY: "made-up-key-1",
  PDESK_BROWSER: findBrowser(),
};
const own = COMMANDS.filter((line) => line.startsWith("pdesk "));
const [audit, serve, score, ...experiment] = own;
const [findings, scored] = blocksOf("text");

function start(line, cwd) {
  return Bun.spawn(["bash", "-c", `exec ${line}`], { cwd, env, stderr: "pipe" });
}

async function run(line, cwd) {
  const child = start(line, cwd);
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  expect(code, `${line}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

test.concurrent("the README's audit prints what it shows", async () => {
  await using child = start(audit, EXAMPLE);
  expect(await child.stdout.text()).toStartWith(findings);
});

test.concurrent(
  "the README's commands for one trial print what it shows, and the first guide's fill the other columns",
  async () => {
    const guide = readFileSync(join(PROJECT, "docs/guides/first-trial.md"), "utf8");
    const later = commandsOf(guide).filter((line) => /--trial|--transcript/.test(line));
    const cwd = join(folder(), "empty");
    mkdirSync(cwd);
    cpSync(referenceApp(), join(cwd, "../the-app"), { recursive: true });
    await using server = start(`${serve} --port 0`, cwd);
    const started = () =>
      existsSync(join(cwd, "html-only.log")) && readFileSync(join(cwd, "html-only.log"), "utf8");
    const { url } = JSON.parse(await until(started));
    const agent = scriptedAgent(join(cwd, "session.jsonl"), url);
    await agent.run("curl -s $BASE/docs/quickstart $BASE/llms.txt");
    agent.finish();
    expect(await run(score, cwd)).toStartWith(scored);
    server.kill();
    await server.exited;

    let last;
    for (const line of later) last = await run(line, cwd);
    expect(last.split("\n")[1]).toContain("6/6");
    expect(last.split("\n")[1]).not.toContain("n/a");
  },
  CHECK_MS,
);

test.concurrent("the README's commands for your own API work, with one attempt an arm", async () => {
  await using upstream = localServer(() => Response.json({}));
  const cwd = folder({ "docs/index.md": "# Acme\n\nSend `POST /v1/orders`.\n" });
  writeFileSync(join(cwd, "openapi.yaml"), Bun.YAML.stringify(specWith("/v1"), null, 2));
  await commitSeed({}, cwd);
  for (const line of experiment)
    await run(line.replace("http://127.0.0.1:4010", upstream.url).replace("--k 10", "--k 1"), cwd);
  expect(readFileSync(join(cwd, "report.html"), "utf8")).toContain("Against html, none serves no docs.");
});

test("its other commands are make's own targets, or are run by the tests of installing", () => {
  const [installer, npm, ...others] = COMMANDS.filter((line) => !own.includes(line));
  expect(readFileSync(join(PROJECT, "docs/install.md"), "utf8")).toContain(`\n${installer}\n`);
  expect(npm).toStartWith("npm install ");
  expect(others.length).toBe(2);
  for (const line of others)
    expect(
      Bun.spawnSync(["bash", "-c", line.replace("make", "make --dry-run")], { cwd: PROJECT }).exitCode,
    ).toBe(0);
});

test("every page of the manual can be reached from it by links", () => {
  const pages = ["CHANGELOG.md", ...new Bun.Glob("docs/**/*.md").scanSync(PROJECT)];
  const reached = new Set(["README.md"]);
  for (const page of reached)
    for (const [, file] of readFileSync(join(PROJECT, page), "utf8").matchAll(/\]\(([^)#]+)/g)) {
      const target = join(dirname(page), file);
      if (pages.includes(target)) reached.add(target);
    }
  expect(pages.filter((page) => !reached.has(page))).toEqual([]);
});
