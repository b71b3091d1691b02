import { expect, test } from "bun:test";
import { createServer, request } from "node:http";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { calls, scored, serveAcme, specWith } from "./support/acme.ts";
import { until } from "./support/pdesk.ts";
import { recorder } from "./support/servers.ts";

const JSON_TYPE = { "content-type": "application/json" };
const faults = (sandbox) => sandbox.events("environment_fault").map(({ reason }) => reason);
const answering = (status) => new Response("", { status, headers: { "retry-after": "7" } });

/** Unlike `recorder`, it can read the body of a GET and cut a connection. */
async function nodeServer(handle) {
  const server = createServer(handle);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}

test("an error that a call provokes is an API error, and a server that is down is a fault", async () => {
  const upstream = recorder(({ path }) => answering(Number(path.slice(-3)) || 200));
  await using sandbox = await serveAcme({ api: { upstream: upstream.url } });
  expect((await sandbox.get("/v1/orders/429")).headers.get("retry-after")).toBe("7");
  for (const status of [500, 503]) await sandbox.get(`/v1/orders/${status}`);
  await upstream[Symbol.asyncDispose]();
  expect((await sandbox.get("/v1/orders")).status).toBe(502);

  expect(sandbox.events("environment_fault")).toMatchObject([
    { reason: "upstream_down", method: "listOrders" },
  ]);
  const { rows, warnings } = await scored(sandbox);
  expect(rows).toMatchObject([
    { environmentFaults: 1, api: { requests: 4, errors: 3 }, docs: { deadEnds: 0 } },
  ]);
  expect(warnings).toEqual([expect.stringContaining("1 environment fault")]);
});

test.each([
  ["a 429 from the first call on", () => 429, ["rate_limited", "rate_limited"]],
  ["a 429 once calls have got through", (index) => (index === 0 ? 200 : 429), []],
  ["a 503 to every request", (index) => (index === 0 ? 200 : 503), ["upstream_down"]],
  ["a 500 to every request", (index) => (index === 0 ? 200 : 500), ["upstream_down"]],
  ["a 500 to one request", (index) => (index === 1 ? 500 : 200), []],
  ["a 503 that is gone when the read is made again", (index) => (index === 1 ? 503 : 200), ["upstream_down"]],
  [
    "a 503 from all but a gateway's own root",
    (index, path) => (index === 0 || path === "/v1/" ? 200 : 503),
    ["upstream_down"],
  ],
])("%s", async (_, statusOf, expected) => {
  await using upstream = recorder(({ path }) => answering(statusOf(upstream.requests.length - 1, path)));
  await using sandbox = await serveAcme({ api: { upstream: upstream.url } });
  for (const path of ["/v1/orders", "/v1/orders/7"]) await sandbox.get(path);
  expect(faults(sandbox)).toEqual(expected);
});

test("a call that writes is never made a second time", async () => {
  await using upstream = recorder(({ verb }) => answering(verb === "POST" ? 503 : 404));
  await using sandbox = await serveAcme({ api: { upstream: upstream.url } });
  await sandbox.get("/v1/orders", { method: "POST", body: "{}" });
  expect([upstream.requests.map(({ verb }) => verb), faults(sandbox)]).toEqual([["POST", "HEAD"], []]);
});

test.each([
  ["before any answer", () => {}],
  ["after the headers", (answer) => answer.writeHead(200, JSON_TYPE).flushHeaders()],
  ["within the body", (answer) => answer.writeHead(200, JSON_TYPE).write("[")],
])("a client that hangs up on a long poll %s is no fault and no error", async (_, begin) => {
  const client = new AbortController();
  let isClosed = false;
  using upstream = await nodeServer((_request, answer) => {
    answer.on("close", () => {
      isClosed = true;
    });
    begin(answer);
    setTimeout(() => client.abort(), 300);
  });
  await using sandbox = await serveAcme({ api: { upstream: upstream.url } });
  await expect(
    sandbox.get("/v1/orders", { signal: client.signal }).then((answer) => answer.text()),
  ).rejects.toThrow();
  await until(() => isClosed && calls(sandbox).length > 0);
  expect((await scored(sandbox)).rows).toMatchObject([
    { environmentFaults: 0, api: { requests: 1, errors: 0 } },
  ]);
});

test.each([{ "content-length": 16 }, { "transfer-encoding": "chunked" }])(
  "a GET keeps its body, sent with %j",
  async (headers) => {
    using upstream = await nodeServer((incoming, answer) => incoming.pipe(answer.writeHead(200, JSON_TYPE)));
    await using sandbox = await serveAcme({ api: { upstream: upstream.url } });
    const answer = await new Promise((resolve) =>
      request(`${sandbox.url}/v1/orders`, { headers }, resolve).end('{"query":"lamp"}'),
    );
    expect(Buffer.concat(await answer.toArray()).toString()).toBe('{"query":"lamp"}');
    expect(calls(sandbox)).toEqual(["listOrders 200"]);
  },
);

test.each([
  ["gzip", gzipSync, { ...JSON_TYPE, "content-encoding": "gzip" }],
  ["Brotli", brotliCompressSync, { ...JSON_TYPE, "content-encoding": "br" }],
  ["a .gz file", gzipSync, { "content-type": "application/gzip" }],
])("an OpenAPI file that comes as %s regardless is still that surface", async (_, pack, headers) => {
  const spec = specWith("/v1");
  await using upstream = recorder(() => new Response(pack(JSON.stringify(spec)), { headers }));
  await using off = await serveAcme({ api: { upstream: upstream.url } }, "html");
  expect((await off.get("/v1/schema")).status).toBe(404);
  await using on = await serveAcme({ api: { upstream: upstream.url } }, "html+openapi");
  expect(Object.keys((await (await on.get("/v1/schema")).json()).paths)).toEqual(Object.keys(spec.paths));
  expect([calls(off), calls(on)]).toEqual([[], []]);
});

test.each([
  ["GET", { "content-length": 100 }],
  ["GET", {}],
  ["POST", { "content-length": 100 }],
  ["POST", {}],
])("an upstream that dies within its answer to a %s with %j is a 502 in the log", async (method, headers) => {
  using upstream = await nodeServer((_request, answer) => {
    answer.writeHead(200, { ...JSON_TYPE, ...headers }).write("[1,");
    setTimeout(() => answer.destroy(), 300);
  });
  await using sandbox = await serveAcme({ api: { upstream: upstream.url } });
  const seen = await sandbox
    .get("/v1/orders", { method })
    .then(async (answer) => (await answer.text()) && answer.status)
    .catch(() => "cut");
  expect(seen).toBeOneOf([502, "cut"]);
  expect(sandbox.events("api_request")).toMatchObject([{ status: 502, fault: "upstream_down" }]);
  await sandbox.stop();
  expect(sandbox.output.stderr).not.toMatch(/error|\n\s+at /i);
});

test("a slow answer is in the log once it has arrived, and so is one that is open when the sandbox stops", async () => {
  using upstream = await nodeServer(({ url }, answer) => {
    answer.writeHead(200, JSON_TYPE).write("[");
    if (url === "/v1/orders") setTimeout(() => answer.end("]"), 300);
  });
  await using sandbox = await serveAcme({ api: { upstream: upstream.url } });
  expect(await (await sandbox.get("/v1/orders")).json()).toEqual([]);
  expect(calls(sandbox)).toEqual(["listOrders 200"]);
  const open = (await sandbox.get("/v1/orders/7")).text().catch(() => {});
  await Promise.all([sandbox.stop(), open]);
  expect(calls(sandbox)).toEqual(["listOrders 200", "getOrder 200"]);
});
