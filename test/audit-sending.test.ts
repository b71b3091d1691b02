import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { audited } from "./support/audit.ts";
import { expectRefusal } from "./support/own-docs.ts";
import { folder, pdesk } from "./support/pdesk.ts";

const KEY = "acme_test_8f3kq92mzl7d41xw";
const SERVER = `
const orders = [{ id: 1 }];
const refuse = (status, message) => Response.json({ message }, { status });
Bun.serve({ hostname: "127.0.0.1", port: process.env.PORT, async fetch(request) {
  const { pathname, searchParams } = new URL(request.url);
  const route = request.method + " " + pathname.replace(/\\d+$/, ":id").replace("/v:id", "/v1");
  if (route === "GET /v1/account") {
    const given = request.headers.get("authorization");
    return given === "Bearer ${KEY}" ? refuse(400, "view must be full, for " + given) : refuse(401, "No key");
  }
  if (route === "POST /v1/keys") return Response.json({ api_key: "${KEY}" });
  if (route === "GET /v1/orders") return Response.json(orders);
  if (route === "GET /v1/orders/:id")
    return orders[pathname.split("/").at(-1) - 1] ? Response.json({}) : refuse(404, "Not here");
  if (route !== "POST /v1/orders") return refuse(404, "Not here");
  if (request.headers.get("content-type") !== "application/json") return refuse(415, "Send JSON");
  const body = await request.json();
  if (body.qty) return refuse(422, "Unknown field qty");
  if (body.gift) return refuse(422, "Unknown field gift");
  if (body.customer_id) return refuse(422, "customer_id is invalid");
  if (body.day?.includes("/")) return refuse(422, "day must be YYYY-MM-DD");
  if (body.quantity > 9) return refuse(422, "We are out of stock");
  orders.push({});
  return Response.json({}, { status: 201 });
} });`;
const text = { type: "string" };
const properties = { quantity: { type: "integer" }, day: text, customer_id: text, gift: text };
const SPEC = {
  openapi: "3.1.0",
  servers: [{ url: "https://api.acme.io/v1" }],
  paths: {
    "/account": { get: { parameters: [{ in: "query", name: "view" }] } },
    "/keys": { post: {} },
    "/orders/{id}": { get: {} },
    "/orders": {
      get: {},
      post: { requestBody: { content: { "application/json": { schema: { type: "object", properties } } } } },
    },
  },
};
const curl = (path, rest = "") => `\`\`\`sh\ncurl https://api.acme.io/v1${path} ${rest}\n\`\`\`\n`;
const order = (body) => curl("/orders", `--json '${JSON.stringify(body)}'`);

function sent(pages, { api = "command: node server.js", more = "", args = [] } = {}) {
  const files = {
    "scenario.yaml":
      `name: a\nprompt: b\ndocs: { folder: docs, openapi: openapi.json }\napi: { ${api} }\n${more}`.replace(
        "node server.js",
        `${process.execPath} server.js`,
      ),
    "openapi.json": JSON.stringify(SPEC),
    "server.js": SERVER,
    ...Object.fromEntries(Object.entries(pages).map(([name, page]) => [`docs/${name}.md`, page])),
  };
  return audited(files, [".", ...args]);
}

const said = ({ findings }) =>
  Object.fromEntries(
    findings.map(({ source, status, evidence }) => [
      source,
      `${status}: ${evidence.find(({ by }) => by === "sample")?.text ?? "nothing"}`,
    ]),
  );

test.concurrent("the test server says which of the page and the OpenAPI file is wrong", async () => {
  const result = await sent({
    field: order({ qty: 1 }),
    filter: curl("/orders?colour=red"),
    path: curl("/order/1"),
    example: curl("/order/77"),
  });
  expect(said(result)).toEqual({
    "field.md":
      "confirmed: The test server refuses the request with 422, so the page is the wrong one. It says: Unknown field qty",
    "filter.md":
      "lead: The test server answers 200. That settles nothing, as most servers ignore a name that they do not know.",
    "path.md": expect.stringContaining("with 404, so the page is the wrong one"),
    "example.md": "confirmed: nothing",
  });
  const open = result.findings.filter(({ evidence }) => evidence[0].text.includes("either may be wrong"));
  expect(open.map(({ source }) => source).sort()).toEqual(["example.md", "filter.md"]);
  expect(readdirSync(result.cwd).sort()).toEqual(["docs", "openapi.json", "scenario.yaml", "server.js"]);
});

test.concurrent("a refusal that no OpenAPI file foresaw is as firm as its reason", async () => {
  const result = await sent({
    date: order({ day: "1/2/2026" }),
    type: curl("/orders", `-d '{"quantity": 1}'`),
    stock: order({ quantity: 10 }),
    newer: order({ gift: "card" }),
  });
  expect(said(result)).toEqual({
    "date.md": "confirmed: The test server refuses the request with 422. It says: day must be YYYY-MM-DD",
    "type.md": expect.stringMatching(/^confirmed: .* 415/),
    "stock.md": expect.stringMatching(/^lead: .*a fresh server lacks/),
    "newer.md": expect.stringMatching(/^lead: .*another version/),
  });
});

test.concurrent("a placeholder key, an example id and an example of an error are no finding", async () => {
  const { rows, counts, cwd } = await sent({
    a: order({ quantity: 1 }) + curl("/orders/2") + curl("/orders/77") + order({ customer_id: "cus_1" }),
    b: curl("/account", "-H 'Authorization: Bearer YOUR_KEY'") + curl("/orders/$ID"),
    c: `${order({ day: "1/2/2026" })}\nThat is answered with 422.`,
    changelog: order({ day: "1/2/2026" }),
    wrong: `This request will fail:\n\n${order({ day: "1/2/2026" })}`,
    d: "```sh\ntouch ran && curl https://other.io/v1/orders -o ran\n```",
  });
  expect(rows).toEqual([]);
  expect(counts("sent")).toEqual({
    checked: 2,
    state: 2,
    key: 1,
    not_whole: 1,
    shows_error: 2,
    history: 1,
    elsewhere: 1,
  });
  expect(existsSync(join(cwd, "ran"))).toBe(false);
});

test.concurrent("the key from setup takes the place of the page's, and is never shown", async () => {
  const result = await sent(
    { index: curl("/account?view=short", "-H 'Authorization: Bearer sk_example'") },
    { more: `setup: echo API_KEY=${KEY}` },
  );
  expect(said(result)["index.md"]).toMatch(/^confirmed: .*view must be full, for Bearer \[masked/);
  expect(JSON.stringify(result)).not.toContain(KEY);
});

test.concurrent("a key that one request gets is used by the next that names it", async () => {
  const index =
    curl("/keys", "-X POST") + curl("/account?view=short", "-H 'Authorization: Bearer <api_key>'");
  expect(said(await sent({ index }))["index.md"]).toMatch(/view must be full, for Bearer \[masked/);
});

test.concurrent("api.upstream gets nothing unless --send asks, and no redirect is followed", async () => {
  const calls = [];
  await using upstream = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch({ url, headers }) {
      calls.push([new URL(url).pathname, headers.get("host")]);
      return Response.redirect("/v1/followed");
    },
  });
  const [pages, api] = [{ index: curl("/orders", "-H 'Host: api.acme.io'") }, `upstream: "${upstream.url}"`];
  expect((await sent(pages, { api })).counts("sent")).toEqual({ checked: 0, not_asked: 1 });
  expect(calls).toEqual([]);
  expect((await sent(pages, { api, args: ["--send"] })).counts("sent")).toEqual({ checked: 1 });
  expect(calls).toEqual([["/v1/orders", upstream.url.host]]);
});

test.concurrent("an upstream that is a production host is refused before anything is sent", async () => {
  const api = "{ upstream: 'https://API.acme.invalid:8443', hosts: ['https://api.acme.invalid/v1'] }";
  const cwd = folder({
    "scenario.yaml": `name: a\nprompt: b\ndocs: { folder: docs }\napi: ${api}`,
    "docs/index.md": "# A page with no request",
  });
  expectRefusal(await pdesk(["audit", ".", "--send"], { cwd }), "a production host of the API");
});

test.concurrent("a server that does not start, or --no-send, leaves the other findings", async () => {
  const pages = { index: order({ qty: 1 }) };
  const failed = await sent(pages, { api: "command: exit 7" });
  expect(failed.stderr).toContain("No request was sent. The API command ended with status 7");
  expect([failed.code, failed.counts("sent")]).toEqual([1, { checked: 0, not_started: 1 }]);
  const held = await sent(pages, { args: ["--no-send"] });
  expect([held.code, held.counts("sent"), held.stderr]).toEqual([1, { checked: 0, turned_off: 1 }, ""]);
});

test.concurrent("Parts Desk's docs hold against its mock", async () => {
  const { rows, counts } = await audited({}, ["parts-desk"]);
  expect(rows).toEqual([]);
  expect(counts("sent").checked).toBeGreaterThan(1);
});
