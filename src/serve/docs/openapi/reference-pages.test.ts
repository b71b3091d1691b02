import { expect, test } from "bun:test";
import { referencePages } from "./reference-pages.ts";

const text = { type: "string" };
const ref = (name, kind = "schemas") => ({ $ref: `#/components/${kind}/${name}` });
const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const json = (schema, more = {}) => ({ content: { "application/json": { schema, ...more } } });
const sends = (schema, more = {}) => ({
  paths: { "/seats": { post: { requestBody: json(schema) } } },
  ...more,
});
const takes = (...parameters) => ({ paths: { "/seats": { get: { parameters } } } });
const answers = (response, status = 200) => ({
  paths: { "/seats": { get: { responses: { [status]: response } } } },
});

function pagesOf(parts) {
  const spec = { openapi: "3.2.0", servers: [{ url: "https://api.hall.test/v1" }], ...parts };
  const pages = [];
  const prose = (words) => words;
  referencePages({ name: "api.json", spec, directory: "api", single: false }, ({ title, paths, write }) => {
    const page = {
      title,
      path: `/${paths[0]}`,
      markdown: () => write(prose).markdown,
      losses: () => write(prose).losses(),
    };
    pages.push(page);
    return page;
  });
  return pages;
}

const KINDS = {
  Aisle: object({ kind: text }),
  Box: object({ kind: text }),
  Stall: object({ kind: { const: "s" } }),
};
const range = object({ from: text, to: text }, { required: ["from"] });

test.each([
  [
    "the nearest server",
    {
      paths: {
        "/plans": {
          servers: [
            { url: "https://{zone}.hall.test/f", variables: { zone: { default: "eu", enum: ["eu", "us"] } } },
          ],
          put: { servers: [] },
          get: { servers: [{ url: "https://cdn.hall.test" }] },
        },
      },
    },
    ["`PUT https://eu.hall.test/f/plans`", "`GET https://cdn.hall.test/plans`", "`zone`: `eu` or `us`"],
  ],
  [
    "every verb, and a path's own text",
    { paths: { "/seats": { description: "Sold by row.", query: {}, additionalOperations: { LOCK: {} } } } },
    ["`QUERY https://api.hall.test/v1/seats`", "`LOCK https://api.hall.test/v1/seats`", "Sold by row."],
  ],
  [
    "object parameters as they are sent",
    takes(
      { name: "day", in: "query", style: "deepObject", schema: range },
      { name: "row", in: "query", schema: range },
      {
        name: "ids",
        in: "query",
        style: "pipeDelimited",
        schema: { type: "array", items: { enum: ["a1"] } },
      },
      {
        name: "near",
        in: "query",
        ...json(range),
        examples: { one: { summary: "By the door", dataValue: 7 } },
      },
    ),
    [
      "| `day[from]` | query, in `day` | string | yes |",
      "style `deepObject`",
      "| `to` | query, in `row` | string | no |",
      "sent as `ids=A\\|B`",
      "| `near.to` |",
      "written as `application/json`, example `7` for By the door",
    ],
  ],
  [
    "a whole query",
    takes({
      name: "q",
      in: "querystring",
      content: { "application/x-www-form-urlencoded": { schema: range } },
    }),
    ["| `from` | querystring, in `q` | string | yes |"],
  ],
  [
    "maps, tuples and what items say",
    sends(
      object({
        halls: {
          additionalProperties: { ...range, description: "One hall." },
          propertyNames: { pattern: "^h" },
        },
        spot: { prefixItems: [{ ...text, description: "Its row." }, object({ n: text })] },
        notes: { type: "object", patternProperties: { "^x-": text } },
      }),
    ),
    [
      "| `halls.{key}.from` | string | yes |",
      "Each value: One hall.",
      "Each key: (pattern `^h`)",
      "Item 0: Its row.",
      "`spot[1].n`",
      "`notes.{^x-}`",
    ],
  ],
  [
    "the values of a discriminator, stated or not",
    sends(
      {
        oneOf: Object.keys(KINDS).map((name) => ref(name)),
        discriminator: { propertyName: "kind", mapping: { edge: "Aisle" }, defaultMapping: ref("Box").$ref },
      },
      { components: { schemas: KINDS } },
    ),
    [
      "(chosen by `kind`: `edge` for [Aisle](#schema-aisle); `Box` for [Box](#schema-box); otherwise [Box](#schema-box))",
    ],
  ],
  [
    "the schemas that extend one with a discriminator",
    sends(ref("Seat"), {
      components: {
        schemas: {
          Seat: object({ kind: text }, { discriminator: { propertyName: "kind" } }),
          Sofa: { allOf: [ref("Seat"), object({ width: text })] },
        },
      },
    }),
    ["`Sofa` for [Sofa](#schema-sofa)", "`width`"],
  ],
  [
    "what is required, and when",
    sends({
      allOf: [object({ row: text }), { required: ["row"] }],
      oneOf: [
        object({ card: text }, { required: ["card"], description: "Paid now." }),
        object({ note: text }),
      ],
    }),
    [
      "| `row` | string | yes |",
      "| `card` | string | in alternative 1 of 2 |",
      "| `note` | string | no (in alternative 2 of 2) |",
      "Alternative 1: Paid now.",
    ],
  ],
  [
    "one field or another",
    sends({ anyOf: ["id", "code"].map((name) => object({ [name]: text }, { required: [name] })) }),
    ["| `id` | string | unless `code` is given |", "| `code` | string | unless `id` is given |"],
  ],
  [
    "described values, and any other keyword",
    sends(
      object({
        tier: { oneOf: [{ const: "a", description: "Front." }, { const: "" }] },
        n: { multipleOf: 5 },
      }),
    ),
    ['`a` or `""`', "As `a`: Front.", "multipleOf `5`"],
  ],
  [
    "the items of a stream",
    answers({ summary: "Changes", content: { "application/jsonl": ref("Feed", "mediaTypes") } }),
    ["Changes", "Each item of the stream", "| `from` |"],
    { components: { mediaTypes: { Feed: { itemSchema: range } } } },
  ],
  [
    "an error's text, its examples and its links",
    answers(
      {
        ...json(
          { ...text, description: "Who has it." },
          { examples: { a: { description: "At noon.", value: ref("Held", "examples") } } },
        ),
        links: { wait: { operationId: "joinQueue", description: "Join the queue." } },
      },
      409,
    ),
    ["Who has it.", "At noon.", "held by 4", "`joinQueue`. Join the queue."],
    { components: { examples: { Held: { value: "held by 4" } } } },
  ],
  [
    "tags, each below its parent",
    {
      tags: [
        { name: "holds", summary: "Holding", parent: "sales", description: "Ten minutes." },
        { name: "sales", externalDocs: { url: "https://hall.test/s", description: "the guide" } },
        { name: "loop", parent: "loop", description: "Its own parent." },
      ],
      paths: { "/seats": { get: { tags: ["holds"] } } },
    },
    [
      "## sales\n\nSee [the guide](https://hall.test/s).\n\n### Holding\n\nTen minutes.\n\n- [GET /seats]",
      "Its own parent.",
    ],
  ],
  [
    "schemes and their scopes",
    {
      security: [{ old: [] }],
      paths: { "/seats": { get: {} } },
      components: {
        securitySchemes: {
          old: { type: "http", scheme: "digest" },
          new: {
            type: "oauth2",
            flows: { deviceAuthorization: { deviceAuthorizationUrl: "/d", scopes: { sell: "Sell seats" } } },
          },
        },
      },
    },
    [
      "**Authentication:** `Authorization: Digest`.",
      "deviceAuthorizationUrl `/d`",
      "| `sell` | Sell seats |",
    ],
  ],
  [
    "a callback in full, though it leads to itself",
    {
      paths: { "/seats": { post: { callbacks: { sold: ref("Sold", "callbacks") } } } },
      components: {
        callbacks: {
          Sold: {
            "{$url}": {
              post: {
                responses: { 410: { description: "Stop calling" } },
                callbacks: { again: ref("Sold", "callbacks") },
              },
            },
          },
        },
      },
    },
    ["Stop calling"],
  ],
  [
    "components that nothing uses",
    { components: { schemas: { Spare: range }, responses: { Busy: { description: "Try later." } } } },
    ["### Schema Spare", "Try later."],
  ],
])("the reference carries %s", (_name, parts, phrases, more = {}) => {
  const pages = pagesOf({ ...parts, ...more });
  const served = pages.map((page) => page.markdown()).join("\n");
  for (const phrase of phrases) expect(served).toContain(phrase);
  expect(pages.flatMap((page) => page.losses())).toEqual([]);
});

test.each([
  [
    "text where no page looks",
    sends(object({ row: text }), {
      paths: { "/seats": { post: { body: { description: "The row, then the seat" } } } },
    }),
    "The row then the seat",
  ],
  [
    "a schema on another site",
    sends({ $ref: "https://hall.test/seat.json" }),
    "$ref: https://hall.test/seat.json",
  ],
  ["a parameter that is not there", takes(ref("Gone", "parameters")), "$ref: #/components/parameters/Gone"],
  [
    "what a schema on the page lacks",
    sends(ref("Seat"), { components: { schemas: { Seat: { items: ref("Gone") } } } }),
    "$ref: #/components/schemas/Gone",
  ],
])("an operation's page lists as lost %s", (_name, parts, target) => {
  expect(
    pagesOf(parts)[0]
      .losses()
      .map((gap) => gap.target),
  ).toEqual([target]);
});

test.each(["components/schemas", "x-shared"])(
  "pages grow in step with schemas that are deeply shared, in %s",
  (home) => {
    const sizeAt = (count) => {
      const at = (n) => ({ $ref: `#/${home}/S${n % count}` });
      const all = Array.from({ length: count }, (_each, n) => n);
      const schemas = Object.fromEntries(
        all.map((n) => [`S${n}`, object({ a: at(n + 1), b: at(n + 2), c: at(n + 3) })]),
      );
      const paths = Object.fromEntries(all.map((n) => [`/p${n}`, { post: { requestBody: json(at(n)) } }]));
      return pagesOf({
        paths,
        ...(home === "x-shared" ? { [home]: schemas } : { components: { schemas } }),
      }).reduce((sum, page) => sum + page.markdown().length, 0);
    };
    expect(sizeAt(400) / sizeAt(200)).toBeLessThan(2.2);
  },
);
