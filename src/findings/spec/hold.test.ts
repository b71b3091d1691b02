import { describe, expect, test } from "bun:test";
import { specEvidenceText } from "../../show/findings/spec-sentences.ts";
import { addedFindings } from "../added.ts";
import { mergeFindings } from "../merge.ts";
import { holdAgainstSpec } from "./hold.ts";

const [text, integer] = [{ type: "string" }, { type: "integer" }];
const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const object = (properties, required = [], more = {}) => ({ type: "object", properties, required, ...more });
const json = (schema, more = {}) => ({ content: { "application/json": { schema, ...more } } });
const query = (name, schema, required = false) => ({ name, in: "query", schema, required });
const answers = { 200: json(ref("Order")) };
const STATUS = { type: "string", enum: ["open", "shipped"] };

const spec = {
  openapi: "3.1.0",
  info: { title: "Acme API" },
  servers: [{ url: "https://api.acme.io/v1" }],
  security: [{ bearer: [], account: [] }],
  paths: {
    "/orders": {
      get: { parameters: [query("status", STATUS), query("page_size", integer)] },
      post: { requestBody: { required: true, ...json(ref("Order")) }, responses: answers },
    },
    "/orders/search": { get: { parameters: [query("q", text, true)] } },
    "/orders/{id}": { get: { responses: answers }, patch: { requestBody: json(ref("Order")) } },
    "/orders/{id}/refunds": {
      post: { requestBody: json(object({ amount: integer }), { example: { amount: 1, why: "" } }) },
    },
    "/stock.items.count": { post: { requestBody: json(object({ sku: text }, ["sku"])) } },
    "/stock.items.move": { post: {} },
  },
  components: {
    securitySchemes: {
      bearer: { type: "http", scheme: "bearer" },
      account: { type: "apiKey", in: "header", name: "Acme-Account" },
    },
    schemas: {
      Order: {
        allOf: [
          object({ id: { ...text, readOnly: true }, customer_id: text, status: STATUS }, [
            "id",
            "customer_id",
          ]),
          object({
            lines: { type: "array", items: object({ sku: text, quantity: integer }) },
            pay: {
              oneOf: [
                object({ by: { const: "card" }, cvc: text }, ["cvc"]),
                object({ by: { const: "bank" } }),
              ],
            },
            labels: { type: "object", additionalProperties: text },
            parent: ref("Order"),
          }),
        ],
      },
      Shipment: object({ id: text }),
    },
  },
};

const api = { spec, hosts: [], isMock: false };
const hold = (page, source = "orders.md", against = api) =>
  holdAgainstSpec([{ source, pages: ["/docs/a"], text: page }], against);
const brief = ({ line, status, wrong, instead, evidence: [{ code, doubt }] }) =>
  [line, doubt ?? status, code, wrong, instead].filter((each) => each !== null).join(" ");
const found = (...args) => hold(...args).findings.map(brief);
const block = (language, code) => `\`\`\`${language}\n${code}\n\`\`\`\n`;
const curl = (rest) => block("sh", `curl https://api.acme.io/v1${rest}`);
const order = (fields) => curl(`/orders -d '{"customer_id": "c",\n${fields}}'`);

describe("a plain disagreement is confirmed on the line of the wrong word", () => {
  test.each([
    [curl("/orders/3/refund -X POST"), "2 confirmed no_path refund refunds"],
    [curl("/baskets"), "2 confirmed no_path baskets"],
    [curl("/orders/serch?q=a"), "2 confirmed no_path serch search"],
    [block("sh", "curl $BASE_URL/order"), "2 confirmed no_path order orders"],
    [curl("/orders/3 \\\n -X PUT"), "3 confirmed no_verb PUT PATCH"],
    [block("py", 'requests.put("https://api.acme.io/v1/orders/3")'), "2 confirmed no_verb put patch"],
    ["Call `POST /v1/orders/{id}/refund`.", "1 confirmed no_path refund refunds"],
    [curl("/orders?pageSize=5"), "2 confirmed unknown pageSize page_size"],
    [curl("/orders?status=shiped"), "2 confirmed not_allowed shiped shipped"],
    [curl("/orders/search"), "2 confirmed missing"],
    [
      curl("/orders -H 'Authorization: Token k' -H 'Acme-Account: a'"),
      "2 confirmed not_allowed Token Bearer",
    ],
    [
      curl("/orders -H 'Authorization: Bearer k' \\\n -H 'Acme-Tenant: a'"),
      "3 confirmed unknown Acme-Tenant Acme-Account",
    ],
    [curl("/orders -H 'Authorization: Bearer k'"), "2 confirmed missing"],
    [curl('/orders -d \'{"customerId": "c"}\''), "2 confirmed unknown customerId customer_id"],
    [curl('/orders -d \'{"status": "open"}\''), "2 confirmed missing"],
    [curl("/orders -d customer_id=c -d 'lines[0][skew]=a'"), "2 confirmed unknown skew"],
    [
      order('"parent": {"customer_id": "c", "lines": [{"quantty": 1}]}'),
      "3 confirmed unknown quantty quantity",
    ],
    [order('"lines": [{"quantity": "2"}]'), '3 confirmed wrong_type "2" 2'],
    [order('"labels": {"any": 1}'), '3 confirmed wrong_type 1 "1"'],
    [order('"pay": {"by": "card"}'), "3 confirmed missing"],
    [order('"pay": {"by": "cards"}'), "3 confirmed not_allowed cards card"],
    [
      `${curl("/orders/3")}${block("json", '{"id": "o", "customer_id": "c",\n"status": "sent"}')}`,
      "6 confirmed not_allowed sent",
    ],
    [
      `Send this to \`POST /orders\`:\n${block("json", '{"customer": "c", "lines": []}')}`,
      "3 confirmed unknown customer customer_id",
    ],
    ["Call `stock.item.count`.", "1 confirmed no_method stock.item.count stock.items.count"],
    ['Call `stock.items.count` with `{"skus": "a"}`.', "1 confirmed unknown skus sku"],
    [
      "## POST /orders\n| Field | Is |\n|---|---|\n| id | |\n| status | |\n| lines | |\n| customerId | |",
      "7 confirmed no_field customerId customer_id",
    ],
  ])("%j", (page, expected) => expect(found(page)).toEqual([expected]));
});

describe("what rests on a guess is a lead", () => {
  test.each([
    [block("sh", "curl localhost:3000/v1/order"), "2 other_server no_path order orders"],
    [
      block("js", "axios.post(server + '/orders', { customer_id: 'c', page: 1 })"),
      "2 other_server unknown page",
    ],
    [block("sh", "curl https://api.acme.io/v2/orders"), "2 other_version no_path v2 v1"],
    [`This request will fail:\n${curl("/order")}`, "3 on_purpose no_path order orders"],
    [`**Before**\n${curl("/order")}`, "3 on_purpose no_path order orders"],
    [block("sh", "# Wrong\ncurl https://api.acme.io/v1/order"), "3 on_purpose no_path order orders"],
    [`${curl("/orders/search")}${block("json", '{"error": "q is required"}')}`, "2 on_purpose missing"],
    ["Use PATCH, not `PUT /orders/{id}`.", "1 on_purpose no_verb PUT PATCH"],
    [curl('/orders/3 -X PATCH -d \'{"status": "open"}\''), "2 fragment missing"],
    [curl("/orders?status=Open"), "2 letter_case not_allowed Open open"],
    [curl('/orders/3/refunds -d \'{"amount": 1, "why": ""}\''), "2 file_agrees unknown why"],
    ["`GET /orders` takes `page_sise`.", "1 guessed_name no_field page_sise page_size"],
  ])("%j", (page, expected) => expect(found(page)).toEqual([expected]));

  test("a migration guide", () => {
    expect(found(curl("/order"), "migrating-to-v1.md")).toEqual(["2 on_purpose no_path order orders"]);
  });
});

describe("an unknown part is not wrong", () => {
  test.each([
    curl("/orders/<id>"),
    curl("/orders/:id/refunds -X POST"),
    curl("/orders?status=STATUS&{filters}"),
    curl("/orders -H 'X-Trace: 1'"),
    curl('/orders -d \'{"status": "<status>", ...}\''),
    curl("/orders -d '{\n// the same as above\n}'"),
    order('"lines": [{"quantity": $N}, …], "labels": {"colour": "red"}, "status": null'),
    block(
      "py",
      'body = {}\nbody["customer_id"] = "c"\nrequests.post("https://api.acme.io/v1/orders", json=body)',
    ),
    "Every `POST /v1/<method>` and `POST /refunds` is in `stock.items`, as `order.status` is in `notes.md`.",
    `${curl("/orders/3")}${block("json", '{"name": "my-app", "id": "a", "private": true}')}`,
  ])("%j", (page) => expect(found(page)).toEqual([]));
});

describe("advice", () => {
  const paths = {
    "/bookings": {
      get: { parameters: [query("city", text), query("limit", integer)] },
      post: { requestBody: json(object({ room: text, quantity: integer }, ["room", "quantity"])) },
    },
    "/bookings/{id}": { get: { summary: "Get a booking" } },
    "/bookings/{id}/cancel": { post: {} },
    "/rooms/{id}": { patch: {} },
    "/rooms/{id}/close": { post: {} },
    "/rooms.rates.get": { post: {} },
  };
  const hotel = { ...api, spec: { ...spec, security: [], paths } };
  const advice = (page) =>
    hold(page, "a.md", hotel).findings.flatMap(({ wrong, instead, evidence: [{ hint }] }) =>
      wrong ? `${wrong} ${instead ?? (hint ? `perhaps ${hint.name}` : "none")}` : [],
    );

  test.each([
    ["Cancel a booking", "/bookings/1 -X DELETE", "DELETE perhaps POST /v1/bookings/{id}/cancel"],
    ["Get started", "/bookings/1 -X DELETE", "DELETE none"],
    ["Get a booking", "/bookings/1 -X POST", "POST perhaps GET /v1/bookings/{id}"],
    ["Bookings", "/bookings/1/cancel -X GET", "GET none"],
    ["Rooms", "/rooms/1 -X DELETE", "DELETE none"],
    ["Rooms", "/rooms/1 -X PUT", "PUT PATCH"],
    ["Closing a room", "/rooms/1 -X PUT", "PUT perhaps POST /v1/rooms/{id}/close"],
    ["Rates", "/rooms.rates.set -X POST", "rooms.rates.set none"],
  ])("never changes what a sample does: %s, %s", (heading, rest, expected) => {
    expect(advice(`## ${heading}\n${curl(rest)}`)).toEqual([expected]);
  });

  test.each([
    [`/bookings -d '{"room": "a", "qty": 1}'`, ["qty quantity"]],
    [`/bookings -d '{"room": "a", "nights": 1}'`, ["nights perhaps quantity"]],
    [`/bookings -d '{"room": "a", "note": "late"}'`, ["note none"]],
    [`/bookings -d '{"room": "a", "qty": 1, "nights": 2}'`, ["qty none", "nights none"]],
    ["/bookings?city=York\\&per_page=5", ["per_page perhaps limit"]],
    ["/bookings?per_page=5", ["per_page none"]],
  ])("pairs one unknown name with the one that is left out: %s", (rest, expected) => {
    expect(advice(curl(rest))).toEqual(expected);
  });

  test("a fault is not new to a gate because its heading now names an operation", () => {
    const under = (heading) =>
      mergeFindings(hold(`## ${heading}\n${curl("/bookings/1 -X DELETE")}`, "a.md", hotel).findings);
    expect(addedFindings(under("Bookings"), under("Cancel a booking"))).toEqual([]);
  });

  test("a name that is wrong in a sample brings its other mentions", () => {
    const table = "`GET /bookings` lists them.\n| Name | Is |\n|---|---|\n| `per_page` | A number |\n";
    const page = (label) =>
      `${table}\n${label}\n${curl("/bookings?per_page=5")}## Limits\nKeep \`per_page\` low.`;
    expect(found(page("Like so:"), "a.md", hotel)).toEqual([
      "8 confirmed unknown per_page",
      "4 confirmed unknown per_page",
      "11 guessed_operation unknown per_page",
    ]);
    expect(found(page("This request will fail:"), "a.md", hotel)).toEqual(["8 on_purpose unknown per_page"]);
  });
});

test("what was not checked is counted by reason", () => {
  const page = [
    curl("/orders"),
    block("sh", "curl https://api.github.com/v1/order\ncurl $BASE_URL/__test/reset"),
    curl("/orders -d @order.json"),
    curl("/stock.items.move -d '{}'"),
    curl("/$PATH"),
    block("json", '{"name": "my-app"}'),
    block("sh", "x".repeat(200_001)),
  ].join("");
  const codes = [
    "other_host",
    "outside_spec",
    "unknown_body",
    "no_schema",
    "unknown_url",
    "no_request",
    "over_limit",
  ];
  expect(hold(page)).toEqual({
    findings: [],
    checked: 1,
    unchecked: codes.map((code) => ({ code, count: 1 })),
  });
  expect(hold(curl("/order"), "CHANGELOG.md")).toEqual({
    findings: [],
    checked: 0,
    unchecked: [{ code: "history", count: 1 }],
  });
  expect(found(curl("/admin/reset"), "a.md", { ...api, otherPaths: ["/v1/admin"] })).toEqual([]);
});

test("a wrong word that many requests share is one finding", () => {
  const page = block("sh", "API=https://api.acme.io/v1/order\ncurl $API/1\ncurl $API/2");
  expect(found(page)).toEqual(["2 confirmed no_path order orders"]);
});

test("the sentence blames neither side, unless the file is the mock's own", () => {
  const sentence = (isMock) =>
    specEvidenceText(hold(curl("/orders?pageSize=5"), "a.md", { ...api, isMock }).findings[0].evidence[0]);
  expect([sentence(false), sentence(true)]).toEqual([
    'In the OpenAPI file, GET /orders has no query parameter "pageSize". The page and the file disagree, and either may be wrong.',
    'In the API, GET /orders has no query parameter "pageSize".',
  ]);
});
