import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { scenario } from "./support/acme.ts";
import { run } from "./support/agents.ts";
import { pdesk, serve, start } from "./support/pdesk.ts";
import { localServer } from "./support/webhooks.ts";

const secure = (url) => url.replace("http:", "https:");

test("serve --https gives the same bytes both ways on one port, and holds both to the mode", async () => {
  await using upstream = localServer(async (request) => Response.json((await request.bytes()).length));
  const acme = scenario({ api: { upstream: upstream.url } });
  await using sandbox = await serve([acme, "--docs-mode", "html", "--https"]);
  const { url, certificate } = sandbox;
  const tls = { ca: readFileSync(certificate, "utf8") };

  // Callers that say nothing, or nonsense, hold nobody up.
  const strays = ["", "\x16nonsense"].map((text) => {
    const socket = connect(Number(new URL(url).port), "127.0.0.1").on("error", () => {});
    return socket.write(text) && socket;
  });
  const page = await (await fetch(`${secure(url)}/docs/index`, { tls })).text();
  expect(page).toContain(`${url}/v1/orders`);
  expect(page).toBe(await (await fetch(`${url}/docs/index`)).text());
  expect((await fetch(`${secure(url)}/docs/index.md`, { tls })).status).toBe(404);
  const body = new Uint8Array(3_000_000);
  for (const origin of [url, secure(url)])
    expect(await (await fetch(`${origin}/v1/orders`, { method: "POST", body, tls })).json()).toBe(
      body.length,
    );
  await expect(fetch(`${secure(url)}/docs/index`)).rejects.toThrow(/certificate/);
  expect(readFileSync(certificate, "utf8")).not.toContain("PRIVATE KEY");

  const busy = await pdesk(["serve", "--docs-mode", "html", "--https", "--port", new URL(url).port]);
  expect([busy.code, busy.stderr]).toEqual([3, expect.stringContaining("is busy")]);
  await sandbox.stop();
  expect(existsSync(certificate)).toBe(false);
  for (const socket of strays) socket.destroy();
});

test.concurrent.each([
  [[], /add --https/],
  [["--https"], /NODE_EXTRA_CA_CERTS=\S+ claude --settings '{"skipWebFetchPreflight":true}' .*\/mcp"/],
])("serve %j says how WebFetch can read it", async (flags, advice) => {
  await using sandbox = await start(["serve", "--docs-mode", "full", "--port", "0", ...flags]);
  expect(sandbox.output.stdout).toMatch(advice);
});

test.concurrent.each([[[]], [["--unconfined"]]])(
  "an app that calls the sandbox over https works in run %j, and when it is graded",
  async (flags) => {
    let calls = 0;
    await using upstream = localServer(({ url }) => Response.json(url.endsWith("/orders") ? ++calls : 0));
    const outcomes = [
      { id: 1, title: "Lists", evidence: [{ run: "sh app.sh", exit: 0 }, { calls: "listOrders" }] },
    ];
    const acme = scenario({ api: { upstream: upstream.url }, config: { outcomes } });
    const agent = `cmd:echo "curl -fsS https\${PDESK_SANDBOX_URL#http}/v1/orders" > app.sh; sh app.sh`;
    const { attempts, stderr } = await run([acme, "--agent", agent, "--arms", "html", ...flags]);
    expect([attempts[0]?.status, calls], stderr).toEqual(["pass", 2]);
  },
);
