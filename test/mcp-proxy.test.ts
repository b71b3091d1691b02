import { describe, expect, test } from "bun:test";
import { scored, serveAcme } from "./support/acme.ts";
import { freePort, mcpClient, recorder } from "./support/servers.ts";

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
