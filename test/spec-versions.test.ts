import { expect, test } from "bun:test";
import { calls, operation, serveAcme, specWith } from "./support/acme.ts";
import { initialised, textAt } from "./support/own-docs.ts";
import { folder, pdesk } from "./support/pdesk.ts";
import { recorder } from "./support/servers.ts";

const SWAGGER = `swagger: 2.0
info: { title: Hall, version: "1" }
host: api.hall.test
basePath: /v2
paths:
  /seats:
    get:
      operationId: listSeats
      description: See [the plan](/absent).
      parameters: [&rows { name: rows, in: query, type: array, items: { type: integer } }]
      responses:
        200: { description: Seats, schema: { $ref: ./parts/seat.yaml } }
    post:
      operationId: holdSeat
      parameters:
        - *rows
        - { name: body, in: body, schema: { $ref: ./parts/seat.yaml } }
      responses: { 201: { description: Held } }
  /plans:
    put:
      parameters:
        - { name: plan, in: formData, type: file, example: stalls-v9.png }
`;
const FILES = {
  "docs/index.md": `# Hall\n\n\`\`\`sh\ncurl https://api.hall.test/v2/seats -H 'content-type: application/json' -d '{"seat_nmber": 4}'\n\`\`\`\n`,
  "docs/swagger.yaml": SWAGGER,
  "docs/parts/seat.yaml":
    "type: object\nproperties:\n  seat_number:\n    type: integer\n    description: As in [rows](/gone).\n",
};

test("Swagger 2.0 in several files gives pages and outcomes, and init lists what its conversion drops", async () => {
  const { result, serve } = await initialised(FILES, [
    "--docs",
    "docs",
    "--openapi",
    "docs/swagger.yaml",
    "--operations",
    "holdSeat",
  ]);
  expect(result.outcomes[0].pages).toContain("/docs/api-reference/holdseat");
  expect(result.gaps.filter(({ kind }) => kind === "text")).toEqual([
    { kind: "text", source: "swagger.yaml", line: 22, target: "stalls v9 png" },
  ]);
  await using server = await serve();
  for (const name of ["listseats", "holdseat"]) {
    const page = await textAt(server, `/docs/api-reference/${name}.md`);
    for (const phrase of [
      "https://api.hall.test/v2/seats",
      "array of integer",
      "sent as `rows=A,B`",
      "| `seat_number` | integer |",
    ])
      expect(page).toContain(phrase);
  }
});

const audited = async (files) =>
  (await pdesk(["audit", "--docs", "docs", "--json"], { cwd: folder(files) }))
    .json()
    .findings.map(({ source, line, instead }) => `${source}:${line} ${instead}`)
    .sort();

test("audit finds a Swagger file, and places its dead links in the files as they were written", async () => {
  expect(await audited(FILES)).toEqual([
    "index.md:4 seat_number",
    "parts/seat.yaml:5 null",
    "swagger.yaml:9 null",
  ]);
});

const range = { type: "object", properties: { from_day: { type: "string" } } };
const NEW = {
  ...specWith("/v1", {
    "/seats": {
      get: {
        parameters: [
          {
            name: "q",
            in: "querystring",
            content: { "application/x-www-form-urlencoded": { schema: range } },
          },
        ],
      },
      query: {
        ...operation("findSeats"),
        requestBody: { content: { "application/json": { schema: range } } },
      },
      additionalOperations: { LOCK: operation("lockSeats") },
    },
    "/plans": { servers: [{ url: "https://files.acme.example/f1" }], put: operation("putPlan") },
  }),
  openapi: "3.2.0",
};

test("audit holds requests against what OpenAPI 3.2 adds", async () => {
  const lines = [
    "GET /v1/seats?from_day=1",
    "GET /v1/seats?from_dya=1",
    'QUERY /v1/seats\n\n{"from_dya": "1"}',
    "curl -X LOCK https://api.acme.example/v1/seats",
    "curl -X PUT https://files.acme.example/f1/plans",
  ];
  const page = lines
    .map((line) => `\`\`\`${line.startsWith("curl") ? "sh" : "http"}\n${line}\n\`\`\`\n`)
    .join("");
  expect(await audited({ "docs/index.md": page, "docs/openapi.json": JSON.stringify(NEW) })).toEqual([
    "index.md:10 from_day",
    "index.md:5 from_day",
  ]);
});

test.each([
  [false, ["/v1/seats", "/v1/seats", "/f1/plans"]],
  [true, ["/seats", "/seats", "/plans"]],
])(
  "the proxy names new verbs, and operations with a server of their own (stripBasePath: %p)",
  async (stripBasePath, paths) => {
    await using upstream = recorder(() => Response.json({}));
    await using sandbox = await serveAcme({ spec: NEW, api: { upstream: upstream.url, stripBasePath } });
    await sandbox.get("/v1/seats", { method: "QUERY", body: '{"from_day":"1"}' });
    await sandbox.get("/v1/seats", { method: "LOCK" });
    await sandbox.get("/f1/plans", { method: "PUT" });
    expect(upstream.requests.map(({ path }) => path)).toEqual(paths);
    expect(Buffer.from(upstream.requests[0].bytes).toString()).toBe('{"from_day":"1"}');
    expect(calls(sandbox)).toEqual(["findSeats 200", "lockSeats 200", "putPlan 200"]);
  },
);

test("a list's separator that OpenAPI 3 has no style for is said in words", async () => {
  const list = (name, place, collectionFormat) => ({
    ...{ name, in: place, collectionFormat, description: "Which." },
    ...{ type: "array", items: { type: "string" } },
  });
  const parameters = [
    list("rows", "query", "tsv"),
    list("X-Tiers", "header", "ssv"),
    list("ids", "query", "pipes"),
  ];
  const swagger = { swagger: "2.0", paths: { "/seats": { get: { operationId: "find", parameters } } } };
  const files = { "docs/index.md": "# Hall", "swagger.json": JSON.stringify(swagger) };
  const { serve } = await initialised(files, ["--docs", "docs", "--openapi", "swagger.json"]);
  await using server = await serve();
  const page = await textAt(server, "/docs/api-reference/find.md");
  expect(page).toMatch(/`rows`.*Which\..*separated by tabs/);
  expect(page).toMatch(/`X-Tiers`.*separated by spaces/);
  expect(page).not.toMatch(/`ids`.*separated/);
});
