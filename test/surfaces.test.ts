import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { serve } from "./support/pdesk.ts";
import { rawRequest } from "./support/servers.ts";

const MODES = ["html", "full", "none", "html+mcp", "html+llms", "markdown", "llms", "openapi"];
const sandboxes = {};
beforeAll(async () => {
  for (const mode of MODES) sandboxes[mode] = await serve(["--docs-mode", mode]);
});
afterAll(() => Promise.all(Object.values(sandboxes).map((sandbox) => sandbox.stop())));

const PING = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" });
const WAYS = {
  html: [["/docs/quickstart", { headers: { accept: "text/html" } }]],
  markdown: [["/docs/quickstart.md"], ["/docs/quickstart", { headers: { accept: "text/markdown" } }]],
  llms: [["/llms.txt"], ["/llms-full.txt"]],
  openapi: [["/openapi.json"]],
  mcp: [["/mcp", { method: "POST", body: PING }]],
};

test.each(MODES)("%s serves just its surfaces", async (mode) => {
  for (const [surface, ways] of Object.entries(WAYS)) {
    const on = mode === "full" || mode.split("+").includes(surface);
    for (const way of ways)
      expect([surface, (await sandboxes[mode].get(...way)).status]).toEqual([surface, on ? 200 : 404]);
  }
});

describe("a surface that is off is a page that never existed", () => {
  const SPELLINGS = [
    ...[
      "/llms.txt",
      "/LLMS.TXT",
      "//llms.txt",
      "/llms.txt/",
      "/llms.txt?x=1",
      "/%6clms.txt",
      "/docs/../llms.txt",
      "/docs/llms.txt",
      "/./llms-full.txt",
    ],
    ...[
      "/docs/quickstart.md",
      "/docs/quickstart.MD",
      "/docs/quickstart%2Emd",
      "/docs/quickstart.md/",
      "/docs/quickstart/index.md",
      "/docs%2Fquickstart.md",
    ],
    ...[
      "/docs/index.md",
      "/docs.md",
      "/docs/quickstart.md%00",
      "/docs/%2e%2e/scenario.yaml",
      "/docs/..%2fscenario.yaml",
      "/docs/%ff",
    ],
    ...["/api/2026-01/openapi.json", "/api/2026-01/docs", "/docs/api-reference/repairer.jobs.insert"],
    ...["/openapi.json", "/openapi.json;x", "/docs/openapi.json", "/mcp", "/mcp/", "/MCP", "/runtime-mcp"],
  ];
  test.each(["GET", "HEAD", "POST", "OPTIONS"])("%s", async (verb) => {
    const { url } = sandboxes.html;
    const never = await rawRequest(url, `${verb} /docs/never-existed`);
    expect(never).toStartWith("HTTP/1.1 404");
    for (const path of SPELLINGS)
      expect([path, await rawRequest(url, `${verb} ${path}`)]).toEqual([path, never]);
    for (const path of ["/", "/docs/quickstart", "/docs/quickstart/"]) {
      expect([path, await rawRequest(url, `${verb} ${path}`, "Accept: text/markdown\r\n")]).toEqual([
        path,
        never,
      ]);
    }
    for (const path of ["/", "/docs", "/docs/index", "/docs/_assets/docs.css"]) {
      expect([path, await rawRequest(sandboxes.none.url, `${verb} ${path}`)]).toEqual([path, never]);
    }
  });
});

test.each([
  ["*/*", "html", "html"],
  ["text/*", "html", "html"],
  ["text/markdown", "markdown", 404],
  ["TEXT/Markdown; charset=UTF-8", "markdown", 404],
  ["text/markdown, text/html, */*", "markdown", "html"],
  ["text/html, text/markdown", "html", "html"],
  ["text/html;q=0.5, text/markdown;q=0.9", "markdown", "html"],
  ["text/markdown;q=0.5, */*", "html", "html"],
  ["text/markdown;q=0, */*", "html", "html"],
  ["text/html;q=0, */*", "markdown", 404],
  ["text/markdown, application/json", "markdown", 404],
  ["text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8", "html", "html"],
  ["application/json", "html", "html"],
  ["text/markdownish", "html", "html"],
  [";;,q=", "html", "html"],
])("Accept: %s", async (accept, inFull, inHtml) => {
  for (const [mode, expected] of [
    ["full", inFull],
    ["html", inHtml],
  ]) {
    const response = await sandboxes[mode].get("/docs/errors", { headers: { accept } });
    expect(
      response.ok ? response.headers.get("content-type").match(/^text\/(\w+)/)[1] : response.status,
    ).toBe(expected);
    expect(response.headers.get("vary")).toBe("Accept");
  }
});

test("pages are the same bytes in every mode, and name no host", async () => {
  const index = await (await sandboxes.full.get("/llms.txt")).text();
  const paths = index.match(/\/docs\/[\w-]+(?=\.md)/g);
  expect(paths).toHaveLength(9);
  const full = await (await sandboxes.full.get("/llms-full.txt")).text();
  for (const path of paths) {
    const text = async (mode, suffix = "") => (await sandboxes[mode].get(path + suffix)).text();
    expect(await text("html")).toBe(await text("full"));
    expect(await text("markdown")).toBe(await text("full", ".md"));
    expect(full).toContain(await text("full", ".md"));
    expect(await text("html")).not.toMatch(/https?:\/\/\w/);
  }
});

test.each(["full", "html+llms", "llms"])("llms.txt in %s links only to what is served", async (mode) => {
  const links = (await (await sandboxes[mode].get("/llms.txt")).text()).match(/(?<=\]\()[^)]+/g);
  expect(links.length).toBeGreaterThan(9);
  for (const link of links) expect([link, (await sandboxes[mode].get(link)).status]).toEqual([link, 200]);
});

test("a docs request is logged with the documented keys, and nothing else counts as one", async () => {
  await using sandbox = await serve(["--docs-mode", "html+llms"]);
  const page = await (
    await fetch(sandbox.url, { headers: { accept: "text/html", "user-agent": "agent/1" } })
  ).bytes();
  for (const path of [
    "/favicon.ico",
    "/docs/_assets/docs.css",
    "/.well-known/oauth-protected-resource/mcp",
    "/llms-full.txt",
    "/api/docs",
  ])
    await sandbox.get(path);
  await sandbox.get("/docs/errors", { method: "HEAD" });
  await sandbox.get("/mcp", { method: "POST", body: PING });

  const names = [
    "start",
    "redirect",
    "docs_request",
    "asset_request",
    "asset_request",
    "other_request",
    "docs_request",
    "docs_request",
    "docs_request",
    "other_request",
  ];
  expect(sandbox.events().map(({ evt }) => evt)).toEqual(names);
  const [first, full, guess, head] = sandbox.events("docs_request");
  expect(Object.keys(first).slice(0, 7)).toEqual(["evt", "mode", "path", "accept", "format", "status", "ts"]);
  expect(first).toMatchObject({
    mode: "html+llms",
    path: "/docs/index",
    accept: "text/html",
    format: "html",
    client: "agent/1",
    bytes: page.length,
    pages: ["/docs/index"],
  });
  expect(full.pages).toHaveLength(9);
  expect(guess).toMatchObject({ path: "/api/docs", status: 404 });
  expect(head).toMatchObject({ status: 200, pages: [], verb: "HEAD" });
  expect(sandbox.events().at(-1)).toMatchObject({ surface: "mcp", status: 404 });
});
