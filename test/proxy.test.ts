import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { calls, scenario, scored, serveAcme } from "./support/acme.ts";
import { pdesk } from "./support/pdesk.ts";
import { mcpClient, recorder } from "./support/servers.ts";

test("bodies and credentials pass untouched both ways, and none is stored", async () => {
  const reply = Bun.gzipSync("secret-reply");
  await using upstream = recorder(() => {
    const headers = [
      ["content-encoding", "gzip"],
      ["set-cookie", "a=secret-1"],
      ["set-cookie", "b=secret-2"],
      ["location", `${upstream.url}/v1/orders/7`],
    ];
    return new Response(reply, { status: 201, headers });
  });
  await using sandbox = await serveAcme({ api: { upstream: upstream.url } });
  const body = Buffer.concat([
    Buffer.from('{ "a":  "secret-é" }'),
    crypto.getRandomValues(new Uint8Array(3 * 1024 * 1024)),
  ]);
  const headers = {
    authorization: "Bearer secret-key",
    cookie: "c=secret-3",
    "content-type": "application/x-odd",
    "accept-encoding": "gzip",
  };
  const response = await sandbox.get("/v1/orders?key=secret-query&a=%2F", {
    method: "POST",
    body,
    headers,
    decompress: false,
  });
  await sandbox.get("/v1/hooks/secret-0123456789abcdef/fire", { method: "POST" });

  const [seen] = upstream.requests;
  expect([seen.path, seen.search, body.equals(seen.bytes)]).toEqual([
    "/v1/orders",
    "?key=secret-query&a=%2F",
    true,
  ]);
  expect(Object.fromEntries(seen.headers)).toMatchObject({
    ...headers,
    "content-length": String(body.length),
  });
  expect([response.status, await response.bytes()]).toEqual([201, reply]);
  expect(response.headers.getSetCookie()).toEqual(["a=secret-1", "b=secret-2"]);
  expect(response.headers.get("location")).toBe(`${sandbox.url}/v1/orders/7`);
  expect(calls(sandbox)).toEqual(["createOrder 201", "POST /v1/hooks/{id}/fire 201"]);
  const trial = sandbox.log.replace(/log$/, "trial");
  for (const file of [sandbox.log, ...readdirSync(trial).map((name) => join(trial, name))])
    expect(readFileSync(file, "utf8")).not.toContain("secret-");
});

test.each([
  ["an upstream with no path gets the whole path", (url) => ({ upstream: url }), "/v1/orders/7"],
  ["an upstream's path stands for the base path", (url) => ({ upstream: `${url}/test/` }), "/test/orders/7"],
  ["the base path can be stripped", (url) => ({ upstream: url, stripBasePath: true }), "/orders/7"],
])("%s", async (_name, api, path) => {
  await using upstream = recorder(() => Response.json({}));
  await using sandbox = await serveAcme({ api: api(upstream.url) });
  for (const asked of ["/v1/orders/7", "/v1/orders/latest", "/v1/files/README.md"]) await sandbox.get(asked);
  expect(upstream.requests[0].path).toBe(path);
  expect(calls(sandbox)).toEqual(["getOrder 200", "latestOrder 200", "getFile 200"]);
});

test("production hosts become the sandbox in pages, OpenAPI and the Docs MCP", async () => {
  await using upstream = recorder();
  await using sandbox = await serveAcme({ api: { upstream: upstream.url } }, "full");
  await using mcp = await mcpClient(sandbox.mcp);
  const texts = await Promise.all(
    ["/docs/index", "/docs/index.md", "/llms-full.txt", "/openapi.json"].map(async (path) =>
      (await sandbox.get(path)).text(),
    ),
  );
  for (const text of [...texts, (await mcp.use("get_doc", { page: "index" })).text]) {
    expect(text).toContain(`${sandbox.url}/v1`);
    expect(text).not.toMatch(/acme\.example|\.invalid/);
  }
});

test("links that the upstream builds lead back through the sandbox, or else the score says that they do not", async () => {
  await using upstream = recorder(({ headers }) =>
    Response.json({ next: `http://${headers.get("host")}/v1/orders?page=2` }),
  );
  await using direct = await serveAcme({ api: { upstream: upstream.url } });
  expect((await (await direct.get("/v1/orders")).json()).next).toStartWith(direct.url);
  expect((await scored(direct)).warnings).toEqual([]);
  await using stripped = await serveAcme({ api: { upstream: upstream.url, stripBasePath: true } });
  await stripped.get("/v1/orders");
  expect((await scored(stripped)).warnings).toEqual([expect.stringContaining("upstream's own address")]);
});

test("an answer that streams is not held back", async () => {
  const release = Promise.withResolvers();
  async function* slowly() {
    yield "[1";
    await release.promise;
    yield ",2]";
  }
  await using upstream = recorder(
    () => new Response(slowly(), { headers: { "content-type": "application/json" } }),
  );
  await using sandbox = await serveAcme({ api: { upstream: upstream.url } });
  const response = await sandbox.get("/v1/orders");
  release.resolve();
  expect(await response.json()).toEqual([1, 2]);
});

test("full without an OpenAPI file does not claim to offer one", async () => {
  await using sandbox = await serveAcme({ api: {}, spec: null }, "full");
  expect((await scored(sandbox)).rows[0].docs.surfaces.offered).toEqual(["html", "markdown", "llms", "mcp"]);
  expect((await pdesk(["serve", scenario({ spec: null }), "--docs-mode", "html+openapi"])).code).toBe(2);
});
