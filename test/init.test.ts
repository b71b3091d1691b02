import { expect, test } from "bun:test";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { docsScore, expectRefusal, initialised, textAt } from "./support/own-docs.ts";
import { folder, PROJECT, pdesk } from "./support/pdesk.ts";

const FILES = {
  "docs/index.md": "# Acme\n\n[Ordering](ordering.md)",
  "docs/ordering.md": "# Ordering\n\nSend `POST https://api.acme.test/v1/orders`.",
  "openapi.json": JSON.stringify({
    openapi: "3.1.0",
    info: { title: "Acme: the #1 API" },
    servers: [{ url: "https://api.acme.test/v1" }],
    paths: { "/orders": { post: { operationId: "createOrder", summary: "Create an order" } } },
  }),
};
const WITH_SPEC = ["--docs", "docs", "--openapi", "openapi.json"];
const edit = (path, from, to) => writeFileSync(path, readFileSync(path, "utf8").replaceAll(from, to));

test("init writes a scenario that works at once with trace, serve and score", async () => {
  await using upstream = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("made") });
  const { cwd, result, serve } = await initialised(FILES, [
    ...WITH_SPEC,
    "--upstream",
    upstream.url.origin,
    "--operations",
    "createOrder",
  ]);
  expect(result.outcomes).toMatchObject([
    {
      title: "Create an order",
      passed: true,
      pages: ["/docs/ordering", "/docs/api-reference/create-an-order"],
    },
  ]);
  expect(readFileSync(join(cwd, "api/scenario.yaml"), "utf8")).toStartWith(
    "# yaml-language-server: $schema=scenario.schema.json",
  );
  expect(await Bun.file(join(cwd, "api/scenario.schema.json")).json()).toEqual(
    await Bun.file(join(PROJECT, "docs/scenario.schema.json")).json(),
  );
  expect((await pdesk(["trace", "./api"], { cwd })).code).toBe(0);

  await using server = await serve("html");
  expect(await textAt(server, "/docs/ordering")).toContain(`POST ${server.url}/v1/orders`);
  expect(await (await server.get("/v1/orders", { method: "POST" })).text()).toBe("made");
  expect(await docsScore(server)).toMatchObject({ fetches: 1, deadEnds: 0 });
});

test("init lists what it could not resolve, and that fails nothing", async () => {
  const cwd = folder({ "docs/index.mdx": "# Acme\n\n[a](/status)\n\n<Pricing />" });
  const { stdout, code } = await pdesk(["init", "api", "--docs", "docs"], { cwd });
  expect(code).toBe(0);
  expect(stdout).toContain("never counted against the docs:\n  /status  in index.mdx");
  expect(stdout).toContain("Pricing  in index.mdx");
  expect((await pdesk(["trace", "./api"], { cwd })).code).toBe(0);
});

test("init takes the docs' address from mkdocs.yml", async () => {
  const { result } = await initialised({
    "mkdocs.yml": "site_url: https://acme.test/help/ # live\nemoji: !!python/name:a.b",
    "docs/index.md": "[a](https://acme.test/help/pay/)",
    "docs/pay.md": "# Pay",
  });
  expect(result.links).toEqual({ total: 1, resolved: 1 });
});

test.each(["scenario.yaml", "scenario.yml", "site.snapshot"])(
  "init stops at an existing %s",
  async (name) => {
    const cwd = folder({ ...FILES, [`api/${name}`]: "mine" });
    expectRefusal(await pdesk(["init", "api", "--docs", "docs"], { cwd }), `${name} already exists`);
    expect(readdirSync(join(cwd, "api"))).toEqual([name]);
    expect(readFileSync(join(cwd, "api", name), "utf8")).toBe("mine");
  },
);

test("init keeps a schema file that is already there", async () => {
  const { cwd } = await initialised({ ...FILES, "api/scenario.schema.json": "mine" });
  expect(readFileSync(join(cwd, "api/scenario.schema.json"), "utf8")).toBe("mine");
});

test.each([
  ["is not a folder or a URL", {}, ["--docs", "absent"]],
  ["holds no .md, .mdx or .html page", { "empty/a.txt": "" }, ["--docs", "empty"]],
  ["pdesk reads Swagger 2.0 and OpenAPI 3.0 to 3.2", { "openapi.json": '{"openapi":"3.3.0"}' }, WITH_SPEC],
  [
    "is not valid Swagger 2.0",
    { "openapi.json": '{"swagger":"2.0","paths":{"/a":{"get":{"parameters":[{"name":"b"}]}}}}' },
    WITH_SPEC,
  ],
  [
    "$ref that cannot be followed",
    { "openapi.json": '{"openapi":"3.0.0","paths":{"$ref":"absent.json"}}' },
    WITH_SPEC,
  ],
  ["Some of its operations: createOrder", {}, [...WITH_SPEC, "--operations", "makeOrder"]],
  ["--upstream is not a URL", {}, [...WITH_SPEC, "--upstream", "localhost:4010"]],
  ["is empty", { "llms.txt": "" }, [...WITH_SPEC, "--llms", "llms.txt"]],
  ["over the limit of 10 MiB", { "docs/huge.md": Buffer.alloc(11 << 20) }, WITH_SPEC],
  ["nested more than 32 deep", { [`docs/${"a/".repeat(33)}a.md`]: "" }, WITH_SPEC],
])("init refuses bad input and leaves nothing behind: %s", async (message, files, flags) => {
  const cwd = folder({ ...FILES, ...files });
  const before = readdirSync(cwd);
  expectRefusal(await pdesk(["init", "new/api", ...flags], { cwd }), message);
  expect(readdirSync(cwd)).toEqual(before);
});

test("a guide that posts with curl carries the operation, and one that only reads does not", async () => {
  const guides = {
    "docs/buying.md": "```sh\ncurl https://api.acme.test/v1/orders \\\n  -d '{}'\n```\n",
    "docs/reading.md": "```sh\ncurl https://api.acme.test/v1/orders\n```\n",
  };
  const { result } = await initialised({ ...FILES, ...guides }, [
    ...WITH_SPEC,
    "--operations",
    "createOrder",
  ]);
  expect(result.outcomes[0].pages).toContain("/docs/buying");
  expect(result.outcomes[0].pages).not.toContain("/docs/reading");
});

test("a path in scenario.yaml that leads nowhere is named with its key and line", async () => {
  const cwd = folder({ "scenario.yaml": "name: a\nprompt: b\ndocs:\n  folder: absent\n" });
  expectRefusal(await pdesk(["trace", "."], { cwd }), "line 4: docs.folder names absent", "Give a path");
});

async function traceProblems(cwd) {
  const run = await pdesk(["trace", "./api", "--json"], { cwd });
  expect(run.code, run.stderr).toBe(1);
  return run.json().problems.join("\n");
}

test.each([
  ["page", (cwd) => rmSync(join(cwd, "docs/ordering.md")), "the page /docs/ordering is not served"],
  ["fact", (cwd) => edit(join(cwd, "docs/ordering.md"), "/orders", ""), '"/orders" is not on /docs/ordering'],
  [
    "link",
    (cwd) => writeFileSync(join(cwd, "llms.txt"), "# Acme"),
    "/docs/ordering cannot be reached from /llms.txt",
  ],
])("trace fails when a %s is removed", async (_name, remove, problem) => {
  const { cwd, result } = await initialised({ ...FILES, "llms.txt": "- [a](/ordering.md)" }, [
    ...WITH_SPEC,
    "--llms",
    "llms.txt",
    "--operations",
    "POST /orders",
  ]);
  expect(result.passed).toBe(true);
  remove(cwd);
  expect(await traceProblems(cwd)).toContain(problem);
});

test.each([
  ["page", (docs) => rmSync(join(docs, "webhooks.md")), "the page webhooks is not served"],
  [
    "fact",
    (docs) => edit(join(docs, "authentication.md"), "pdesk_demo_client", "x"),
    '"pdesk_demo_client" is not on',
  ],
  [
    "link",
    (docs) => {
      for (const name of readdirSync(docs))
        edit(join(docs, name), /\[([^\]]*)\]\([^)]*versioning[^)]*\)/g, "$1");
    },
    "/docs/versioning cannot be reached",
  ],
])("trace of Parts Desk fails when a %s is removed", async (_name, remove, problem) => {
  const cwd = folder();
  cpSync(join(PROJECT, "eval-data/parts-desk"), join(cwd, "api"), { recursive: true });
  expect((await pdesk(["trace", "./api"], { cwd })).code).toBe(0);
  remove(join(cwd, "api/docs"));
  expect(await traceProblems(cwd)).toContain(problem);
});

test("a guide that shows the request comes before a page that keeps naming it, and a changelog is left out", async () => {
  const mention =
    "`POST /v1/orders` (createOrder, [reference](api-reference/create-an-order)) is faster.\n\n";
  const pages = {
    "docs/about.md": mention.repeat(5),
    "docs/changelog.md": "```sh\ncurl -X POST https://api.acme.test/v1/orders\n```\n".repeat(5),
    "docs/buying.mdx": 'import Buy from "./_buy.mdx";\n\n<Buy />',
    "docs/_buy.mdx": '```js\nawait fetch("https://api.acme.test/v1/orders", { method: "POST" });\n```',
  };
  const { result } = await initialised({ ...FILES, ...pages }, [...WITH_SPEC, "--operations", "createOrder"]);
  expect(result.outcomes[0].pages.slice(0, 2)).toEqual(["/docs/buying", "/docs/about"]);
});

test("of the guides that show a request, the one about it comes first", async () => {
  const request = "```sh\ncurl -X POST https://api.acme.test/v1/orders\n```\n";
  const pages = { "docs/backups.md": request.repeat(3), "docs/orders.md": request };
  const { result } = await initialised({ ...FILES, ...pages }, [...WITH_SPEC, "--operations", "createOrder"]);
  expect(result.outcomes[0].pages.slice(0, 2)).toEqual(["/docs/orders", "/docs/backups"]);
});
