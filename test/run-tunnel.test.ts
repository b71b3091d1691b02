import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { scenario } from "./support/acme.ts";
import { run } from "./support/agents.ts";
import { isRunning, standIn } from "./support/cloudflared.ts";
import { CONFINES, folder } from "./support/pdesk.ts";
import { localServer } from "./support/webhooks.ts";

const eventsOf = (out, { log }) => Bun.JSONL.parse(readFileSync(join(out, log), "utf8"));

test.concurrent("the docs are public, held to the arm and logged, and the API is not", async () => {
  using cloudflared = await standIn();
  let calls = 0;
  await using upstream = localServer(({ url }) => Response.json(url.endsWith("/orders") ? ++calls : 0));
  const answers = [];
  // It plays the maker's servers: it is sent the prompt, and fetches through the tunnel.
  await using maker = localServer(async (request) => {
    const [url] = /https:\/\/[\w-]+\.trycloudflare\.com/.exec(await request.text());
    const headers = { "user-agent": "Mozilla/5.0 (X11); compatible; ChatGPT-User/1.0" };
    for (const line of [
      "GET /docs/index",
      "GET /docs/index.md",
      "GET /v1/orders",
      "POST /v1/orders",
      "POST /mcp",
    ]) {
      const [method, path] = line.split(" ");
      const answer = await cloudflared.fetch(url + path, { method, headers });
      answers.push({ status: answer.status, text: await answer.text() });
    }
    return new Response();
  });
  const files = {
    "docs/index.md":
      "# Acme\n\n`curl https://api.acme.example/v1/orders`\n\nSee https://acme.example/help/keys.\n",
  };
  const acme = scenario({ api: { upstream: upstream.url }, files });
  const rights = CONFINES ? ["--allow", new URL(maker.url).host] : [];
  const agent = `cmd:curl -sS --data-binary @- ${maker.url}`;
  const { attempts, out, stdout, stderr } = await run(
    [acme, "--agent", agent, "--arms", "html+mcp", "--tunnel", ...rights],
    { env: cloudflared.env },
  );

  expect([answers.map(({ status }) => status), calls], stderr).toEqual([[200, 404, 404, 405, 405], 0]);
  const [start, first] = eventsOf(out, attempts[0]);
  const [{ hostname, pid }] = cloudflared.runs();
  expect(start).toMatchObject({ access: "local", publicDocsUrl: `https://${hostname}` });
  expect(first).toMatchObject({ evt: "docs_request", path: "/docs/index", format: "html" });
  expect(answers[0].text).toContain(`curl ${start.url}/v1/orders`);
  expect(answers[0].text).toContain(`https://${hostname}/docs/keys`);
  expect(stdout).toMatch(/OpenAI's web tool +1 in 1 attempt/);
  expect(stdout).toContain("The docs also had a public address");
  expect(isRunning(pid)).toBe(false);

  const again = await run([acme, "--agent", agent, "--arms", "html+mcp", ...rights], {
    cwd: join(out, ".."),
  });
  expect(again.stderr).toContain("use of --tunnel");
});

test.concurrent.if(CONFINES)(
  "the trial's own programs read that address without leaving the machine",
  async () => {
    using cloudflared = await standIn({ proxy: "refuses" });
    const agent = "cmd:curl -fsS $(grep -o 'https://[a-z0-9-]*.trycloudflare.com')/docs/webhooks";
    const { attempts, out, stderr } = await run(
      ["parts-desk", "--agent", agent, "--arms", "html", "--tunnel"],
      {
        env: cloudflared.env,
      },
    );
    expect(attempts, stderr).toMatchObject([{ claim: "done", contamination: [] }]);
    expect(eventsOf(out, attempts[0])[1]).toMatchObject({ path: "/docs/webhooks", status: 200 });
  },
);

test.concurrent("an attempt whose tunnel does not open is void, and is replaced", async () => {
  using cloudflared = await standIn({ script: ["offline", "works"] });
  const { attempts, stderr } = await run(
    ["parts-desk", "--agent", "cmd:true", "--arms", "html", "--tunnel"],
    {
      env: cloudflared.env,
    },
  );
  expect(
    attempts.map(({ status }) => status),
    stderr,
  ).toEqual(["void", "fail"]);
});

test.concurrent.each([
  [["parts-desk"], "cloudflared"],
  [["team-room"], "no docs of its own"],
  [["--corpus", "core"], "not for a corpus"],
])("run %j --tunnel is refused before any attempt", async (args, reason) => {
  const env = { PDESK_CLOUDFLARED: join(folder(), "absent") };
  const { out, stderr } = await run([...args, "--agent", "cmd:true", "--tunnel"], { env });
  expect([stderr, existsSync(out)]).toEqual([expect.stringContaining(reason), false]);
});
