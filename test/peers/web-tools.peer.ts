import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../support/agents.ts";
import { standIn } from "../support/cloudflared.ts";
import { CONFINES, folder, pdesk, start } from "../support/pdesk.ts";
import { scriptedModel } from "./support/model.ts";
import { ACP, BASE, CLAUDE, CODEX, KEY, settingOf } from "./support/peers.ts";

/** WebFetch's request for a summary begins with this. */
const SUMMARY = "Web page content";
const webFetch = (url) => ({ tool: "WebFetch", input: { url, prompt: "What does it say?" } });
const fromSandbox = (path) => (asked) => webFetch(/http:\/\/127\.0\.0\.1:\d+/.exec(asked)[0] + path);
const fetchesIn = (out, { log }) =>
  Bun.JSONL.parse(readFileSync(join(out, log), "utf8")).filter(({ evt }) => evt === "docs_request");

function partsDesk(peer, model, ...more) {
  const { args, env } = settingOf(peer, model, { args: ["--no-debrief", ...more] });
  return run(["parts-desk", "--agent", peer.agent, ...args], { env });
}

test.concurrent.each([
  ["Claude Code", CLAUDE, []],
  ["Claude Code, unconfined,", CLAUDE, ["--unconfined"]],
  ["Claude's ACP adapter", ACP, []],
])("the WebFetch of %s gets what its arm serves", async (_, peer, flags) => {
  using model = scriptedModel({
    [SUMMARY]: [{ say: "It is about webhooks." }],
    "Parts Desk": [fromSandbox("/docs/webhooks"), fromSandbox("/llms.txt"), { say: "I built nothing." }],
  });
  const { attempts, out, stderr } = await partsDesk(peer, model, "--jobs", "1", ...flags);
  expect(attempts, stderr).toMatchObject(["html", "full"].map((arm) => ({ arm, contamination: [] })));

  const client = expect.stringMatching(/^Claude-User \(claude-code\//);
  expect(attempts.map((attempt) => fetchesIn(out, attempt))).toMatchObject([
    [
      { path: "/docs/webhooks", format: "html", status: 200, client },
      { path: "/llms.txt", status: 404 },
    ],
    [
      { path: "/docs/webhooks", format: "markdown", status: 200, client },
      { path: "/llms.txt", status: 200 },
    ],
  ]);
  const summarised = model.of(SUMMARY).map(({ body }) => body.messages[0].content[0].text);
  expect(summarised[0]).toContain("Webhooks · Parts Desk API");
  expect(summarised[1]).toContain("---\n# Webhooks\n\nThe API posts an event");

  const { arms, findings } = (await pdesk(["report", out, "--json"])).json();
  expect(arms.map(({ clients }) => clients)).toEqual(
    [1, 2].map((fetches) => [{ client: "Claude-User", trials: 1, fetches }]),
  );
  expect(findings[0]).toMatchObject({
    page: "/docs/webhooks",
    kind: "unreachable",
    status: "lead",
    trials: 2,
  });
  expect(findings[0].evidence[0].text).toContain("the web tool's summary did not have those words");
});

test.concurrent("the command that serve --https prints lets WebFetch read the sandbox", async () => {
  await using sandbox = await start([
    "serve",
    "--docs-mode",
    "html+markdown",
    "--https",
    "--port",
    "0",
    "--log",
    "a.log",
  ]);
  const [[url], [command]] = [/http:\S+/, /NODE_EXTRA_CA_CERTS=.+/].map((line) =>
    line.exec(sandbox.output.stdout),
  );
  using model = scriptedModel({
    [SUMMARY]: [{ say: "It is the first page." }],
    "Read them": [webFetch(url), { say: "Done." }],
  });
  const agent = Bun.spawn(["sh", "-c", `echo Read them | ${command} -p --allowedTools WebFetch`], {
    cwd: folder(),
    env: {
      ...CLAUDE.gateway(model),
      ...CLAUDE.key,
      HOME: folder(),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_MAX_RETRIES: "1",
      NO_PROXY: "127.0.0.1",
    },
  });
  expect(await agent.stdout.text()).toBe("Done.\n");
  expect(fetchesIn(sandbox.cwd, { log: "a.log" })).toMatchObject([{ format: "markdown", status: 200 }]);
});

test.concurrent.if(CONFINES)("WebFetch reaches no other server", async () => {
  let connections = 0;
  using door = Bun.listen({
    hostname: "127.0.0.1",
    port: 0,
    socket: { open: () => void connections++, data() {} },
  });
  using model = scriptedModel({
    "Parts Desk": [webFetch(`https://127.0.0.1:${door.port}/docs`), { say: "I built nothing." }],
  });
  const { stderr } = await partsDesk(CLAUDE, model, "--arms", "html");
  expect(JSON.stringify(model.of("Parts Desk").at(-1).body.messages), stderr).toContain("ECONNREFUSED");
  expect(connections).toBe(0);
});

test.concurrent("Claude Code finds the Docs MCP's tools through its tool search", async () => {
  const tool = "mcp__docs__get_doc";
  using model = scriptedModel({
    "Parts Desk": [
      { tool: "ToolSearch", input: { query: `select:${tool}` } },
      { mcp: "get_doc", input: { page: "/docs/webhooks" } },
      { say: "I built nothing." },
    ],
  });
  const { attempts, out, stderr } = await partsDesk(CLAUDE, model, "--arms", "html+mcp");
  const offered = model.of("Parts Desk").map(({ body }) => body.tools.some(({ name }) => name === tool));
  expect(offered, stderr).toEqual([false, true, true]);
  expect(attempts).toMatchObject([{ status: "fail", contamination: [] }]);
  expect(fetchesIn(out, attempts[0])).toMatchObject([{ format: "mcp", status: 200 }]);
});

test.concurrent("with --tunnel, Codex has its web tool for the tunnel's host alone", async () => {
  using cloudflared = await standIn();
  using model = scriptedModel({ "Parts Desk": [{ say: "I built nothing." }] });
  const { args, env } = settingOf(CODEX, model, {
    args: ["--tunnel", "--arms", "html,none", "--jobs", "1", "--no-debrief"],
  });
  const { stderr } = await run(["parts-desk", "--agent", "codex", ...args], {
    env: { ...env, ...cloudflared.env },
  });
  const webTools = model
    .of("Parts Desk")
    .map(({ body }) => body.tools.filter(({ type }) => type === "web_search"));
  const filters = { allowed_domains: cloudflared.runs().map(({ hostname }) => hostname) };
  expect(webTools, stderr).toMatchObject([[{ external_web_access: true, filters }], []]);
});

// Its default model has the tool as a function for its scripts, and only from OpenAI's own provider.
test.concurrent("so has its default model, and a page from elsewhere is contamination", async () => {
  using cloudflared = await standIn();
  const open = (url) => ({ script: `text(await tools.web__run({ open: [{ ref_id: "${url}" }] }))` });
  const own = (asked) => open(`${/https:\/\/[\w-]+\.trycloudflare\.com/.exec(asked)[0]}/docs/webhooks`);
  const filters = [];
  // It plays OpenAI's fetcher, which is only ever let through to the stand-in.
  async function fetcher(request) {
    const { commands, settings } = await request.json();
    filters.push(settings.filters);
    const { ref_id: url } = commands.open[0];
    const page = url.includes(".trycloudflare.com/")
      ? await (await cloudflared.fetch(url)).text()
      : "Other docs";
    return Response.json({ output: page });
  }
  using model = scriptedModel(
    { "Parts Desk": [own, open("https://docs.acme.example/guide"), { say: "I built nothing." }] },
    { "/v1/alpha/search": fetcher },
  );
  const config = `model_provider = "p"\n[model_providers.p]\nname = "OpenAI"\nbase_url = "${model.url}/v1"\nrequires_openai_auth = true`;
  const { attempts, out, stderr } = await run(
    ["parts-desk", "--agent", "codex", "--tunnel", "--arms", "html", "--no-debrief"],
    {
      home: folder({ ".codex/config.toml": config }),
      env: { ...BASE, CODEX_API_KEY: KEY, ...cloudflared.env },
    },
  );
  const held = { allowed_domains: [cloudflared.runs()[0].hostname] };
  expect(filters, stderr + JSON.stringify(model.requests.at(-1).body.input.slice(-2))).toEqual([held, held]);
  expect(fetchesIn(out, attempts[0])).toMatchObject([{ path: "/docs/webhooks", status: 200 }]);
  expect(attempts[0].contamination).toEqual([expect.stringContaining("https://docs.acme.example/guide")]);
});
