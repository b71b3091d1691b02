import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isRunning } from "./support/cloudflared.ts";
import { folder, pdesk, serve, until } from "./support/pdesk.ts";
import { freePort, mcpClient, rawRequest, recorder } from "./support/servers.ts";

const operation = (operationId) => ({ operationId, responses: { 200: { description: "ok" } } });
const specWith = (base, more = {}) => ({
  openapi: "3.1.0",
  info: { title: "Acme", version: "1" },
  servers: [{ url: `https://api.acme.example${base}` }],
  paths: {
    "/orders": { get: operation("listOrders"), post: operation("createOrder") },
    "/orders/{id}": { get: operation("getOrder") },
    "/orders/latest": { get: operation("latestOrder") },
    "/files/{name}": { get: operation("getFile") },
    "/schema": { get: operation("getSchema") },
    ...more,
  },
});

function scenario({ api, base = "/v1", spec = specWith(base), docs = {}, files = {} }) {
  const config = {
    name: "acme",
    prompt: "Build at {url}",
    docs: {
      folder: "docs",
      hosts: ["https://acme.example/help"],
      openapi: spec ? "openapi.json" : undefined,
      ...docs,
    },
    api: { hosts: ["https://api.acme.example"], ...api },
  };
  return folder({
    "scenario.yaml": Bun.YAML.stringify(config, null, 2),
    "openapi.json": JSON.stringify(spec),
    "docs/index.md": `# Acme\n\n\`curl https://api.acme.example${base}/orders\`, see [keys](https://acme.example/help/keys).\n`,
    "docs/keys.md": "# Keys\n",
    ...files,
  });
}

const serveAcme = (options, mode = "html") => serve([scenario(options), "--docs-mode", mode]);
const calls = (sandbox) => sandbox.events("api_request").map(({ method, status }) => `${method} ${status}`);
const scored = async (sandbox) => (await pdesk(["score", sandbox.log, "--json"])).json();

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

describe.each([
  ["under a base path", "/v1", true],
  ["at the root", "", true],
  ["with no OpenAPI file", "", false],
])("an API %s that publishes its own docs", (_name, base, hasSpec) => {
  const generous = ({ path }) => {
    if (/never|guide/.test(path)) return Response.json({ detail: "upstream 404" }, { status: 404 });
    if (/reference|docs$|redoc/.test(path))
      return new Response("<h1>Docs</h1>", { headers: { "content-type": "text/html" } });
    if (/orders/.test(path)) return Response.json([], { status: path.endsWith("/9") ? 404 : 200 });
    return Response.json(specWith(base));
  };

  test("is no way round a surface that is off", async () => {
    await using upstream = recorder(generous);
    await using sandbox = await serveAcme(
      { api: { upstream: upstream.url }, base, spec: hasSpec ? specWith(base) : null },
      "none",
    );
    const names = [
      "/openapi.json",
      "/OpenAPI.JSON/",
      "/%6fpenapi%2Ejson",
      "/openapi.yaml;a",
      "/swagger/v1/swagger.json",
      "/v3/api-docs",
      "/llms.txt",
      "/README.md",
      "/docs",
      "/redoc",
      "/mcp",
    ];
    for (const verb of ["GET", "HEAD"]) {
      const never = await rawRequest(sandbox.url, `${verb} /never-existed`);
      expect(never).not.toContain("upstream");
      for (const path of [...names, "/reference", "/spec", "/schema"].flatMap((name) => [
        name,
        base + name,
      ])) {
        expect([
          verb,
          path,
          await rawRequest(sandbox.url, `${verb} ${path}`, "Authorization: Bearer k\r\n"),
        ]).toEqual([verb, path, never]);
      }
    }
    expect((await sandbox.get("/mcp", { method: "POST", body: "{}" })).status).toBe(404);
    expect(calls(sandbox)).toEqual([]);
  });

  test("has its 404s told apart from dead ends in the docs", async () => {
    await using upstream = recorder(generous);
    await using sandbox = await serveAcme({
      api: { upstream: upstream.url },
      base,
      spec: hasSpec ? specWith(base) : null,
    });
    for (const path of [`${base}/orders`, `${base}/orders/9`, "/guide", "/docs/guide", "/"])
      await sandbox.get(path);
    const [{ docs, api }] = (await scored(sandbox)).rows;
    expect([docs.deadEndPaths.map(({ path }) => path), api]).toEqual([
      ["/docs/guide", "/guide"],
      { requests: 2, errors: 1 },
    ]);
  });
});

test("an API whose paths collide with the docs moves aside, and the pages say where", async () => {
  await using upstream = recorder(() => Response.json("api"));
  await using sandbox = await serveAcme({
    api: { upstream: upstream.url },
    base: "",
    spec: specWith("", { "/docs/{id}": { get: operation("getDoc") } }),
  });
  expect(await (await sandbox.get("/docs/index")).text()).toContain(`${sandbox.url}/__api/orders`);
  expect(await (await sandbox.get("/__api/docs/index")).json()).toBe("api");
  expect([upstream.requests.map(({ path }) => path), calls(sandbox)]).toEqual([
    ["/docs/index"],
    ["getDoc 200"],
  ]);
});

test("an operation that would match any path does not take the docs' files", async () => {
  await using upstream = recorder(
    () => new Response("<html>swagger-ui</html>", { headers: { "content-type": "text/html" } }),
  );
  const spec = specWith("", { "/{slug}": { get: operation("follow") } });
  await using sandbox = await serveAcme({ api: { upstream: upstream.url }, base: "", spec }, "full");
  const statuses = await Promise.all(
    ["/llms.txt", "/openapi.json", "/docs", "/quickstart", "/__api/ui"].map(
      async (path) => (await sandbox.get(path)).status,
    ),
  );
  expect([statuses, calls(sandbox)]).toEqual([[200, 200, 302, 404, 404], []]);
});

test("the upstream's own OpenAPI file is a fetch of that surface, on or off", async () => {
  await using upstream = recorder(({ path }) =>
    path.endsWith(".js")
      ? new Response(`init(${JSON.stringify(specWith("/v1"))})`, {
          headers: { "content-type": "text/javascript" },
        })
      : Response.json(specWith("/v1")),
  );
  for (const [mode, status, key] of [
    ["full", 200, "used"],
    ["html", 404, "triedWhileOff"],
  ]) {
    await using sandbox = await serveAcme({ api: { upstream: upstream.url } }, mode);
    for (const path of ["/api-json", "/v1/schema", "/v1/ui-init.js"])
      expect((await sandbox.get(path)).status).toBe(status);
    expect((await scored(sandbox)).rows[0].docs.surfaces[key]).toEqual([{ surface: "openapi", count: 3 }]);
  }
});

describe("with no OpenAPI file", () => {
  const KEY = { headers: { authorization: "Bearer k" } };

  test("calls that only resemble docs are passed on", async () => {
    await using upstream = recorder(
      ({ path }) =>
        new Response(path.includes("oauth") ? "<html>Allow?</html>" : "pong", {
          headers: { "content-type": "text/html" },
        }),
    );
    await using sandbox = await serveAcme({ api: { upstream: upstream.url }, spec: null });
    const requests = [
      ["/api/ping", KEY],
      ["/api/files/README.md", KEY],
      ["/api/docs", { ...KEY, method: "POST" }],
      ["/oauth/authorize"],
    ];
    for (const request of requests)
      expect([request[0], (await sandbox.get(...request)).status]).toEqual([request[0], 200]);
    expect(sandbox.events("docs_request")).toEqual([]);
  });

  test.each([401, 404])(
    "behind a server that answers %d, guesses at docs are dead ends, and doubt is a warning",
    async (status) => {
      await using upstream = recorder(() => Response.json({}, { status }));
      await using sandbox = await serveAcme({ api: { upstream: upstream.url }, spec: null });
      for (const path of ["/quickstart", "/guides/auth", "/sitemap.xml", "/api/reference", "/widgets/7"])
        await sandbox.get(path);
      expect(await scored(sandbox)).toMatchObject({
        warnings: [],
        rows: [{ docs: { deadEnds: 4 }, api: { errors: 1 } }],
      });
      expect((await sandbox.get("/widgets")).status).toBe(status);
      expect((await scored(sandbox)).warnings).toEqual([
        expect.stringContaining("1 failed request may be either"),
      ]);
    },
  );

  test("a key in a path is not logged, whoever the request is counted for", async () => {
    await using upstream = recorder(() => Response.json({}, { status: 404 }));
    await using sandbox = await serveAcme({ api: { upstream: upstream.url }, spec: null });
    for (const path of [
      "/bot123456:AAHhiddenTOKEN/getMe",
      "/api/key/sk_live_hiddenhidden",
      "/docs/oauth2-authorization-code-flow",
    ])
      await sandbox.get(path);
    expect(readFileSync(sandbox.log, "utf8")).not.toContain("hidden");
    expect(sandbox.events().at(-1).path).toBe("/docs/oauth2-authorization-code-flow");
  });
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

test("an upstream that answers 429 or is down is an environment fault, and a 500 is not", async () => {
  const upstream = recorder(
    ({ path }) => new Response("", { status: Number(path.slice(-3)), headers: { "retry-after": "7" } }),
  );
  await using sandbox = await serveAcme({ api: { upstream: upstream.url } });
  expect((await sandbox.get("/v1/orders/429")).headers.get("retry-after")).toBe("7");
  await sandbox.get("/v1/orders/500");
  await upstream[Symbol.asyncDispose]();
  expect((await sandbox.get("/v1/orders")).status).toBe(502);

  expect(sandbox.events("environment_fault")).toMatchObject([
    { reason: "rate_limited", method: "getOrder" },
    { reason: "upstream_down", method: "listOrders" },
  ]);
  const { rows, warnings } = await scored(sandbox);
  expect(rows).toMatchObject([
    { environmentFaults: 2, api: { requests: 3, errors: 1 }, docs: { deadEnds: 0 } },
  ]);
  expect(warnings).toEqual([expect.stringContaining("2 environment faults")]);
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

describe("a command that pdesk starts", () => {
  const files = {
    "api/server.js":
      "Bun.serve({ hostname: '127.0.0.1', port: process.env.PORT, fetch: () => Response.json(process.pid) });",
  };
  const api = { command: `"${process.execPath}" server.js`, files: "api" };

  test.each(["SIGINT", "SIGKILL"])("is stopped when pdesk gets %s", async (signal) => {
    const sandbox = await serveAcme({ api, files });
    const pid = await (await sandbox.get("/v1/orders")).json();
    expect(isRunning(pid)).toBe(true);
    await sandbox.stop(signal);
    await until(() => !isRunning(pid));
    expect(sandbox.events("environment_fault")).toEqual([]);
  });

  test("is an environment fault when it dies later", async () => {
    await using sandbox = await serveAcme({ api, files });
    process.kill(await (await sandbox.get("/v1/orders")).json(), "SIGKILL");
    expect(await until(() => sandbox.events("environment_fault")[0])).toMatchObject({
      reason: "upstream_down",
      source: "api_command",
    });
  });

  test("is exit 3 with its last words when it never listens, and no trial is left", async () => {
    const cwd = folder();
    const failed = await pdesk(
      [
        "serve",
        scenario({ api: { command: "echo no database; exit 4" } }),
        "--docs-mode",
        "html",
        "--port",
        "0",
      ],
      { cwd },
    );
    expect(failed).toMatchObject({ code: 3, stderr: expect.stringMatching(/status 4.*no database/) });
    expect(readdirSync(cwd)).toEqual([]);
  });
});

describe("a team's own docs MCP", () => {
  test("is proxied and logged by page, and is a 404 where the mode has it off", async () => {
    await using theirs = await serveAcme(
      { api: {}, files: { "docs/keys.md": "# Keys\n\nTheir text at https://api.acme.example/v1\n" } },
      "mcp",
    );
    await using upstream = recorder();
    const options = { api: { upstream: upstream.url }, docs: { mcp: theirs.mcp } };
    await using off = await serveAcme(options);
    expect((await off.get("/mcp", { method: "POST", body: "{}" })).status).toBe(404);
    expect(theirs.events()).toHaveLength(1);

    await using sandbox = await serveAcme(options, "html+mcp");
    await using mcp = await mcpClient(sandbox.mcp);
    expect((await mcp.use("get_doc", { page: "keys" })).text).toContain(`Their text at ${sandbox.url}/v1`);
    await mcp.use("get_doc", { page: "nope" });
    await mcp.use("search_docs", { query: "keys" });
    expect(sandbox.events("mcp_handshake")).toHaveLength(1);
    const logged = sandbox
      .events("docs_request")
      .map(({ format, tool, path, status }) => [format, tool, path, status].join(" "));
    expect(logged).toEqual([
      "mcp get_doc /docs/keys 200",
      "mcp get_doc /nope 404",
      "mcp search_docs /mcp 200",
    ]);
  });

  test("may answer with an event stream, and its session and credentials pass through", async () => {
    const data = JSON.stringify({
      jsonrpc: "2.0",
      id: 5,
      result: { content: [{ type: "text", text: "hi" }] },
    });
    await using theirs = recorder(
      () =>
        new Response(`event: message\r\ndata: ${data}\r\n\r\n`, {
          headers: { "content-type": "text/event-stream", "mcp-session-id": "s1" },
        }),
    );
    await using sandbox = await serveAcme({ api: {}, docs: { mcp: `${theirs.url}/rpc` } }, "mcp");
    const body = JSON.stringify({
      jsonrpc: "2.0",
      id: 5,
      method: "tools/call",
      params: { name: "read", arguments: { url: "https://acme.example/help/keys" } },
    });
    const response = await sandbox.get("/mcp", {
      method: "POST",
      body,
      headers: { authorization: "Bearer k" },
    });
    expect([response.headers.get("mcp-session-id"), await response.text()]).toEqual([
      "s1",
      expect.stringContaining(data),
    ]);
    expect([theirs.requests[0].text, theirs.requests[0].headers.get("authorization")]).toEqual([
      body,
      "Bearer k",
    ]);
    expect(sandbox.events("docs_request")).toMatchObject([
      { tool: "read", status: 200, pages: ["/docs/keys"] },
    ]);
  });

  test("has its failures counted, however it words them, and its open streams are not waited for", async () => {
    const REPLIES = {
      plain: { content: [{ type: "text", text: "Page not found" }] },
      flagged: { content: [{ type: "text", text: "Sorry, could not find that page" }], isError: true },
      page: { content: [{ type: "text", text: "A missing key gives 404 not found." }] },
    };
    async function* neverEnding(result) {
      yield `data: ${JSON.stringify({ jsonrpc: "2.0", id: 1, result })}\n\n`;
      await new Promise(() => {});
    }
    await using theirs = recorder(({ text }) => {
      const result = REPLIES[JSON.parse(text).params.name];
      return result
        ? new Response(neverEnding(result), { headers: { "content-type": "text/event-stream" } })
        : new Response("", { status: 401 });
    });
    await using sandbox = await serveAcme({ api: {}, docs: { mcp: theirs.url } }, "mcp");
    for (const [name, args] of [
      ["plain", { path: "/a" }],
      ["flagged", { paths: ["/b"] }],
      ["page", { path: "keys" }],
      ["locked", {}],
    ]) {
      const body = JSON.stringify({
        jsonrpc: "2.0",
        id: 1,
        method: "tools/call",
        params: { name, arguments: args },
      });
      await (await sandbox.get("/mcp", { method: "POST", body })).text();
    }
    expect(sandbox.events("docs_request").map(({ path, status }) => `${path} ${status}`)).toEqual([
      "/a 404",
      "/b 404",
      "/docs/keys 200",
    ]);
    expect(sandbox.events("environment_fault")).toMatchObject([
      { reason: "upstream_error", source: "docs_mcp" },
    ]);
  });

  test("is an environment fault when it is down, and no dead end", async () => {
    await using sandbox = await serveAcme(
      { api: {}, docs: { mcp: `http://127.0.0.1:${await freePort()}/` } },
      "mcp",
    );
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "read" } });
    expect((await sandbox.get("/mcp", { method: "POST", body })).status).toBe(502);
    expect((await scored(sandbox)).rows).toMatchObject([{ environmentFaults: 1, docs: { fetches: 0 } }]);
  });
});
