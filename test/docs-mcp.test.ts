import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { serve } from "./support/pdesk.ts";
import { mcpClient, rawRequest } from "./support/servers.ts";

let sandbox;
beforeAll(async () => {
  sandbox = await serve(["--docs-mode", "full"]);
});
afterAll(() => sandbox.stop());

const rpc = (body, headers) =>
  sandbox.get("/mcp", { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", ...body }), headers });

describe.each([
  ["2025", undefined],
  ["2026", { versionNegotiation: { mode: "auto" } }],
])("the official client, speaking the %s protocol", (year, options) => {
  test("lists, reads and searches, and each call is one docs request", async () => {
    const before = sandbox.events().length;
    await using mcp = await mcpClient(sandbox.mcp, options);
    expect(mcp.client.getNegotiatedProtocolVersion()).toStartWith(year);
    const { tools } = await mcp.client.listTools();
    expect(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint])).toEqual([
      ["list_docs", true],
      ["get_doc", true],
      ["search_docs", true],
    ]);

    expect((await mcp.use("list_docs")).text.split("\n")).toHaveLength(9);
    const page = await mcp.use("get_doc", { page: "webhooks" });
    expect(await mcp.use("get_doc", { page: "nowhere" })).toMatchObject({ isError: true });
    expect(await mcp.use("get_doc", {})).toMatchObject({ isError: true });
    await mcp.use("search_docs", { query: "signature" });

    const events = sandbox.events().slice(before);
    expect(events.filter(({ evt }) => evt === "mcp_handshake")).toHaveLength(1);
    const calls = events.filter(({ evt }) => evt === "docs_request");
    expect(calls.map(({ format, tool, path, status, pages }) => [format, tool, path, status, pages])).toEqual(
      [
        ["mcp", "list_docs", "/mcp", 200, []],
        ["mcp", "get_doc", "/docs/webhooks", 200, ["/docs/webhooks"]],
        ["mcp", "get_doc", "/docs/nowhere", 404, []],
        ["mcp", "get_doc", "/mcp", 400, []],
        ["mcp", "search_docs", "/mcp", 200, []],
      ],
    );
    expect(page.text).toBe(await (await sandbox.get("/docs/webhooks.md")).text());
  });
});

test("a page can be named in the ways that agents name it, and no other file can", async () => {
  await using mcp = await mcpClient(sandbox.mcp);
  for (const page of [
    "errors",
    "/docs/errors",
    "docs/errors.md",
    "errors.md",
    `${sandbox.url}/docs/errors#the-one-exception`,
  ]) {
    expect((await mcp.use("get_doc", { page })).text).toStartWith("# Errors");
  }
  for (const page of ["../scenario.yaml", "/openapi.json", "/llms.txt"])
    expect((await mcp.use("get_doc", { page })).isError).toBe(true);
});

test.each([
  ["how do I verify a webhook signature?", "/docs/webhooks"],
  ["get another access code", "/docs/authentication"],
  ["what currency are basket prices in", "/docs/lifecycle"],
  ["payload too large error", "/docs/errors"],
  ['signature" OR NEAR( * -', "/docs/webhooks"],
])("search ranks first for %s", async (query, path) => {
  await using mcp = await mcpClient(sandbox.mcp);
  expect((await mcp.use("search_docs", { query })).text.split("\n")[0]).toContain(`(${path})`);
});

test("loose headers get JSON, a notification gets an empty 202, and bad JSON a coded 400", async () => {
  for (const accept of ["application/json", "*/*", "text/event-stream"]) {
    expect(await (await rpc({ id: 1, method: "ping" }, { accept })).json()).toEqual({
      jsonrpc: "2.0",
      id: 1,
      result: {},
    });
  }
  const notified = await rpc({ method: "notifications/initialized" });
  expect([notified.status, await notified.text()]).toEqual([202, ""]);
  const broken = await sandbox.get("/mcp", { method: "POST", body: "{" });
  expect([broken.status, (await broken.json()).error.code]).toEqual([400, -32700]);
  expect((await rpc({ id: 1, method: "ping", params: { pad: "x".repeat(1024 * 1024) } })).status).toBe(413);
});

test("a foreign Host or Origin is refused", async () => {
  expect((await rpc({ id: 1, method: "ping" }, { origin: "https://other.example" })).status).toBe(403);
  expect((await rpc({ id: 1, method: "ping" }, { origin: "http://localhost:6274" })).status).toBe(200);
  expect(await rawRequest(sandbox.url, "POST /mcp", "Host: other.example\r\n")).toStartWith("HTTP/1.1 403");
});
