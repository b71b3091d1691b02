import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { operation, scored, serveAcme, specWith } from "./support/acme.ts";
import { headersOf, install, post } from "./support/parts-desk.ts";
import { folder, serve } from "./support/pdesk.ts";
import { recorder } from "./support/servers.ts";

const spec = specWith("/v1", { "/users/{login}": { get: operation("getUser") } });
const headers = { authorization: "Bearer private-key", "content-type": "application/json; charset=utf-8" };
const shapes = (sandbox) => sandbox.events().flatMap(({ shape }) => shape ?? []);
const spelled = (sandbox) =>
  sandbox.events().flatMap(({ evt, shape }) => (shape ? `${evt} ${shape.verb} ${shape.path}` : []));

test("a call through the proxy is logged by its names, and by none of its values", async () => {
  const answers = [
    new Response(Bun.gzipSync('{"message":"Unknown sku private-17","field":"parts.sku"}'), {
      status: 422,
      headers: { "content-encoding": "gzip" },
    }),
    Response.json({ id: "private-id", by: { "private@x.io": 1 } }),
    Response.json({ id: "private-id" }),
  ];
  await using upstream = recorder(() => answers.shift());
  await using sandbox = await serveAcme({ api: { upstream: upstream.url, mount: "/sandbox" }, spec });
  const body = JSON.stringify({ parts: [{ sku: "private-17" }] });
  for (let call = 0; call < 3; call++)
    await sandbox.get("/sandbox/v1/orders?dry=private", {
      method: "POST",
      headers: { ...headers, "X-Shop": "private" },
      body,
    });
  const sent = {
    ...{ verb: "POST", path: "/v1/orders", query: ["dry"], fields: ["parts", "parts.sku"] },
    ...{ headers: ["authorization", "x-shop"], auth: "Bearer", type: "application/json" },
  };
  expect(shapes(sandbox)).toEqual([
    { ...sent, message: "parts.sku: Unknown sku …" },
    { ...sent, answer: ["id", "by", "by.*"] },
    sent,
  ]);
  expect(upstream.requests.map(({ bytes }) => `${Buffer.from(bytes)}`)).toEqual([body, body, body]);
  expect(readFileSync(sandbox.log, "utf8")).not.toContain("private");
});

test("a call that misses every operation has a shape, and is counted as before", async () => {
  await using upstream = recorder(() => new Response("", { status: 404 }));
  await using sandbox = await serveAcme({ api: { upstream: upstream.url }, spec });
  await sandbox.get("/v1/users/alice/", { method: "DELETE" });
  await sandbox.get("/v1/users/alice/keys/17", { headers });
  await sandbox.get("/v2/users/alice", { headers });
  await sandbox.get("/v1/mail/a@b.io/batchGetMessages", { headers });
  await sandbox.get("/v2/users/me");
  await sandbox.get("/docs/orders/7", { method: "POST", headers, body: '{"sku":1}' });
  await sandbox.get("/docs/keys", { method: "PUT" });
  for (const guess of ["/docs/nothing", "/api/docs", "/pricing"]) await sandbox.get(guess);
  await sandbox.get("/mcp", { method: "POST", body: "{}" });
  expect(spelled(sandbox)).toEqual([
    "api_request DELETE /v1/users/{login}/",
    "api_request GET /v1/users/{login}/keys/{id}",
    "api_request GET /v2/users/{login}",
    "api_request GET /v1/mail/{id}/batchGetMessages",
    "docs_request GET /v2/users/{login}",
    "other_request POST /docs/orders/{id}",
    "other_request PUT /docs/keys",
  ]);
  expect(shapes(sandbox)[5].fields).toEqual(["sku"]);
  const [{ api, docs }] = (await scored(sandbox)).rows;
  expect([api.requests, docs.deadEnds]).toEqual([4, 4]);
});

test("bodies in chunks, uploads and slow answers are read as they pass", async () => {
  const release = Promise.withResolvers();
  async function* inParts(first, second, between) {
    yield first;
    await between;
    yield second;
  }
  const answers = [
    () => new Response(inParts('{"id":', "1}", release.promise)),
    () => Response.json({ message: "private is too large" }, { status: 413 }),
  ];
  await using upstream = recorder(() => answers.shift()());
  await using sandbox = await serveAcme({ api: { upstream: upstream.url } });
  const slow = await sandbox.get("/v1/orders", { method: "POST", headers, body: inParts('{"sku"', ":1}") });
  release.resolve();
  await slow.text();
  const form = new FormData();
  form.set("purpose", "x");
  form.set("file", new File([Buffer.alloc(3 * 1024 * 1024), "private"], "a.bin"));
  await sandbox.get("/v1/orders", { method: "POST", body: form });

  const [chunked, upload] = upstream.requests;
  expect([`${Buffer.from(chunked.bytes)}`, chunked.headers.get("content-length")]).toEqual([
    '{"sku":1}',
    null,
  ]);
  expect(upload.bytes.length).toBe(Number(upload.headers.get("content-length")));
  expect(shapes(sandbox)).toEqual([
    expect.objectContaining({ fields: ["sku"], answer: ["id"] }),
    { verb: "POST", path: "/v1/orders", fields: ["purpose", "file"], type: "multipart/form-data" },
  ]);
});

test("the built-in mock logs the same shapes", async () => {
  await using sandbox = await serve(["--docs-mode", "html"]);
  const { key } = await install(sandbox.url);
  const body = JSON.stringify({ job_id: "private" });
  await post(sandbox.url, "repairer.jobs.get", { job_id: "private" }, key);
  await post(sandbox.url, "repairer.jobs.get", { job_id: "private" });
  for (const path of ["/api/2025-01/repairer.jobs.get", "/v1/jobs/81"])
    await sandbox.get(path, { method: "POST", headers: headersOf(key), body });

  const refused = shapes(sandbox).slice(-4);
  expect(shapes(sandbox).flatMap(({ answer }) => answer)).toContain("api_key");
  expect(refused.map(({ path, fields, auth, message }) => [path, fields, auth, message])).toEqual([
    ["/api/2026-01/repairer.jobs.get", ["job_id"], "Bearer", "identity is required."],
    [
      "/api/2026-01/repairer.jobs.get",
      ["job_id"],
      undefined,
      expect.stringContaining("Partly-Integration-ID are required"),
    ],
    [
      "/api/2025-01/repairer.jobs.get",
      ["job_id"],
      "Bearer",
      expect.stringContaining("There is no such method"),
    ],
    ["/v1/jobs/{id}", ["job_id"], "Bearer", undefined],
  ]);
  expect(readFileSync(sandbox.log, "utf8")).not.toContain("private");
});

test("an event with a shape is read where a collector has put text after it", async () => {
  const shape = { verb: "GET", path: "/orders/{id}", message: 'Expected "}"' };
  const line = JSON.stringify({ evt: "api_request", method: "getOrder", status: 400, ts: 1, shape });
  const log = join(folder({ "tail.log": `${line} {pod=a}\n` }), "tail.log");
  expect((await scored({ log })).rows[0]).toMatchObject({ api: { errors: 1 }, incomplete: false });
});
