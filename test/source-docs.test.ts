import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { linksOfHtml } from "../src/serve/docs/html-reading.ts";
import { docsScore, initialised, textAt } from "./support/own-docs.ts";
import { folder, serve } from "./support/pdesk.ts";

const HOSTED = ["--docs", "docs", "--docs-url", "https://docs.acme.test"];

test("nested pages, snippets, pictures and every kind of link are served in both forms", async () => {
  const { result, serve } = await initialised({
    "docs/index.md": `# Acme\n\n[a](guides/pay.mdx) [b](/guides/pay#keys) [c](<Café menu.md>) [d](Caf%C3%A9%20menu) [e](/old) ![f](/logo.png)`,
    "docs/guides/pay.mdx": `---\ntitle: Paying\n---\nimport Keys from "../snippets/keys.mdx"\n\n<Steps>\n  <Step title="Sign">\n    Use ![flow](./flow.png), then go [home](../index.md).\n  </Step>\n</Steps>\n\n<Keys kind="test" />`,
    "docs/snippets/keys.mdx": "Ask for a {kind} key.",
    [`docs/${"Café menu".normalize("NFD")}.md`]: "No front matter, and no heading.",
    "docs/guides/flow.png": "flow",
    "docs/_redirects": "/old /guides/pay 301",
    "public/logo.png": "logo",
  });
  expect(result.links).toEqual({ total: 8, resolved: 8 });
  expect(result.gaps).toEqual([]);
  expect(result.pages.map(({ path }) => path).sort()).toEqual([
    "/docs/Café menu",
    "/docs/guides/pay",
    "/docs/index",
  ]);

  await using server = await serve();
  expect(await textAt(server, "/docs/guides/pay.md")).toBe(
    "# Paying\n\n**Sign**\n\nUse ![flow](/docs/guides/flow.png), then go [home](/docs/index).\n\nAsk for a test key.\n",
  );
  expect(await textAt(server, "/docs/old")).toContain("<p>Ask for a test key.</p>");
  expect(await textAt(server, "/docs/Caf%C3%A9%20menu")).toContain("no heading");
  expect(await textAt(server, "/docs/Cafe%CC%81%20menu.md")).toContain("no heading");
  expect(await textAt(server, "/docs/guides/flow.png")).toBe("flow");
  expect(await textAt(server, "/docs/logo.png")).toBe("logo");
});

test("docs.json gives the home page, redirects and reference pages", async () => {
  const { result, serve } = await initialised({
    "docs/docs.json": JSON.stringify({
      navigation: {
        tabs: [{ pages: ["start", "guides/manual"] }, { openapi: { source: "spec.json", directory: "ref" } }],
      },
      redirects: [
        { source: "/v1/:rest*", destination: "/ref/:rest*" },
        { source: "/moved", destination: "/made-elsewhere" },
      ],
    }),
    "docs/spec.json": JSON.stringify({
      openapi: "3.1.0",
      paths: { "/orders": { get: { summary: "List orders", tags: ["Orders"] } } },
    }),
    "docs/README.md": "How to edit these docs.",
    "docs/start.mdx": "[a](/v1/orders/list-orders) [b](/guides) [c](/other/list-orders)",
    "docs/guides/manual.mdx": '---\napi: "POST https://api.acme.test/refunds"\n---\nRefunds.',
  });
  expect(result.links).toEqual({ total: 3, resolved: 2 });
  expect(result.gaps[0].reason).toBe("perhaps /docs/ref/orders/list-orders");
  await using server = await serve();
  expect((await server.get("/")).headers.get("location")).toBe("/docs/start");
  expect(await textAt(server, "/docs/v1/orders/list-orders")).toContain("GET /orders");
  expect(await textAt(server, "/docs/guides/manual.md")).toContain("POST https://api.acme.test/refunds");
  expect(await textAt(server, "/llms-full.txt")).not.toContain("How to edit");
  await server.get("/docs/moved");
  expect(server.events("unresolved_link").map(({ path }) => path)).toEqual(["/docs/moved"]);
});

const spec = (version, schema) => ({
  openapi: version,
  servers: [{ url: "https://api.acme.test/v1" }],
  paths: {
    "/orders": {
      post: {
        summary: "Créer order".normalize("NFD"),
        requestBody: { content: { "application/json": { schema } } },
        responses: {
          409: {
            description: "Taken",
            content: { "application/json": { schema: { allOf: [{ properties: { retryAt: {} } }] } } },
          },
        },
        callbacks: { paid: { "{$request.body#/url}": { post: { description: "Sent once paid." } } } },
      },
    },
  },
});
const order = (note) => ({ required: ["sku"], properties: { sku: { type: "string", maxLength: 12 }, note } });
const [OLD, NEW] = [order({ type: "string", nullable: true }), order({ type: ["string", "null"] })];

test.each([
  ["3.0 JSON", { "api.json": JSON.stringify(spec("3.0.3", OLD)) }],
  ["3.1 YAML", { "api.yaml": Bun.YAML.stringify(spec("3.1.0", NEW), null, 2) }],
  [
    "split files",
    {
      "api.yaml": Bun.YAML.stringify(spec("3.1.0", { $ref: "./parts/order.yaml" }), null, 2),
      "parts/order.yaml": Bun.YAML.stringify(NEW, null, 2),
    },
  ],
])("reference pages are generated from OpenAPI: %s", async (_name, files) => {
  const { serve } = await initialised({ "docs/index.md": "# Acme", ...files }, [
    "--docs",
    "docs",
    "--openapi",
    Object.keys(files)[0],
  ]);
  await using server = await serve();
  const page = await textAt(server, "/docs/api-reference/créer-order.md");
  for (const phrase of [
    "`POST https://api.acme.test/v1/orders`",
    "| `sku` | string | yes | (maxLength `12`) |",
    "| `note` | string or null | no |",
    "`retryAt`",
    "Sent once paid.",
  ])
    expect(page).toContain(phrase);
  expect(await textAt(server, "/openapi.json")).toContain('"maxLength":12');
});

test("a team's own llms.txt is served, with its links kept in the sandbox", async () => {
  const { serve } = await initialised(
    {
      "docs/index.md": "# Acme",
      "docs/pay.md": "# Pay",
      "own.txt": "# Curated\n\n- [Pay](https://docs.acme.test/pay.md)\n",
    },
    ["--docs", "docs", "--llms", "own.txt"],
  );
  await using full = await serve();
  expect(await textAt(full, "/llms.txt")).toBe("# Curated\n\n- [Pay](/docs/pay.md)\n");
  await using noMarkdown = await serve("html+llms");
  expect(await textAt(noMarkdown, "/llms.txt")).toBe("# Curated\n\n- [Pay](/docs/pay)\n");
});

/** fetch would take the dots out of a path before sending it. */
function rawGet(url, path) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1");
  socket.write(`GET ${path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n`);
  return text(socket);
}

test("nothing outside the docs is served", async () => {
  const cwd = folder({
    "outside.md": "SECRET",
    "private/key.txt": "SECRET",
    "docs/index.mdx": `import Out from "../outside.md"\n\n# Acme\n\n<Out />\n\n[a](../outside.md) [b](link.md) [c](.env) [d](keys/key.txt) [e](own/scenario.yaml) [f](own/notes.md) [g](/docs/own/scenario.yaml)`,
    "docs/.env": "SECRET",
    "docs/.hidden/page.md": "SECRET",
    "docs/unlinked.txt": "SECRET",
    "docs/draft.md": "---\ndraft: true\n---\nSECRET",
    "docs/internal/plan.md": "SECRET",
    "docs/own/notes.md": "SECRET",
    "docs/own/scenario.yaml":
      "name: a\nprompt: SECRET\ndocs: { folder: .., assets: [..], exclude: [internal] }",
  });
  for (const [target, name] of [
    ["../outside.md", "link.md"],
    ["../private", "keys"],
    [".env", "env.md"],
    ["loop.md", "loop.md"],
    [".", "self"],
  ])
    symlinkSync(target, join(cwd, "docs", name));

  await using server = await serve(["docs/own", "--docs-mode", "full"], { cwd });
  expect(await textAt(server, "/llms-full.txt")).not.toContain("SECRET");
  const names =
    "../outside.md %2e%2e/outside.md ..%2foutside.md outside link link.md env .env .hidden/page keys/key.txt unlinked.txt draft internal/plan own/notes own/scenario.yaml";
  for (const name of names.split(" "))
    expect(await rawGet(server.url, `/docs/${name}`), name).toStartWith("HTTP/1.1 404");
});

test("scripts and javascript: links are made harmless", async () => {
  const { serve } = await initialised({
    "docs/index.md": `# Acme\n\nText <script>alert(1)</script> [a](javascript:alert(2)) <a href="JaVa&#115;cript:alert(3)">b</a> <img src="x.png" onerror="alert(4)"> <iframe src="/"></iframe>\n\n\`\`\`js "><script>alert(5)</script>\nx\n\`\`\``,
  });
  await using server = await serve("html");
  const response = await server.get("/docs/index");
  expect(response.headers.get("content-security-policy")).toBe("script-src 'none'");
  const html = await response.text();
  expect(html).toContain("&lt;script>alert(1)");
  expect(html).not.toMatch(/<script|<iframe|onerror/i);
  const schemes = linksOfHtml(html).anchors.map((href) => new URL(href, server.url).protocol);
  expect(new Set(schemes)).toEqual(new Set(["http:"]));
});

test("an unresolved link is never a dead end, and an agent's own guess is", async () => {
  const { result, serve } = await initialised(
    {
      "docs/index.md":
        "# Acme\n\n[Status](/status.md) and `https://docs.acme.test/sdk` and https://docs.acme.test/pay.html.",
      "docs/01-pay.md": "# Pay",
    },
    HOSTED,
  );
  expect(result.gaps).toEqual([{ kind: "link", source: "index.md", target: "/status.md" }]);
  await using server = await serve();
  const followed = ["/docs/status", "/docs/status/", "/docs/status.md", "/docs/sdk"];
  for (const path of [...followed, "/docs/guess"]) expect((await server.get(path)).status).toBe(404);
  expect(await textAt(server, "/docs/pay.html")).toContain("<title>Pay");
  expect(server.events("unresolved_link").map(({ path }) => path)).toEqual(followed);
  expect(await docsScore(server)).toMatchObject({
    fetches: 2,
    deadEnds: 1,
    deadEndPaths: [{ path: "/docs/guess" }],
  });
});
