import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { calls, operation, scored, serveAcme, specWith } from "./support/acme.ts";
import { rawRequest, recorder } from "./support/servers.ts";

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
