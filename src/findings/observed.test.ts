import { describe, expect, test } from "bun:test";
import { api, docs, edit, evidenceOf, scoreOf, sh } from "../../test/support/made-up-run.ts";
import { blankReview } from "../record/formats/review.ts";
import { findingText } from "../show/findings/section.ts";

const PAGES = {
  start: [
    "# Start",
    "The API is at `https://api.shop.example/v1`.",
    "Send `Authorization: Token KEY` with each call.",
  ],
  orders: [
    "# Orders",
    "## List",
    'Each order of `GET /orders` has its `"items"`.',
    "## Create",
    "Call `POST /orders` with the `items` to buy. The items are kept for a day.",
    "An amount is given in **dollars**, and a [currency](./money.md) is",
    "always needed.",
    "## Refund",
    "Call `POST /orders/{id}/refund`.",
  ],
  sdk: [
    "# SDK",
    "```js",
    'import { Shop } from "shop";',
    "await client.waitFor(order);",
    "list.map(show);",
    "```",
    "```python",
    "client.wait_for(order)",
    "```",
    "Before:",
    "```js",
    "client.poll(order);",
    "```",
  ],
};
const texts = (pages = PAGES) =>
  Object.entries(pages).map(([name, lines]) => ({
    source: `${name}.md`,
    pages: [`/docs/${name}`],
    text: lines.join("\n"),
  }));
const read = (...names) => names.map((name) => sh(`curl $B/docs/${name}`, "", 0, docs(`/docs/${name}`)));
const READ = read("start", "orders", "sdk");

const call = (route, status, shape = {}) => {
  const [verb, path] = route.split(" ");
  const event = api(route, status, undefined, { shape: { verb, path, ...shape } });
  return sh("node a.js", status < 400 ? "" : `Error: ${status}`, Number(status >= 400), event);
};
const trial = (calls, more = {}) => evidenceOf(calls, { docs: { texts: texts() }, ...more });
const findings = (...trials) => scoreOf(...trials).findings;
const places = (calls, more) =>
  findings(trial(calls, more)).map(({ source, line, status }) => `${source}:${line} ${status}`);

describe("traffic", () => {
  const refund = [
    call("POST /v1/orders/{id}/refund", 404),
    edit(),
    call("POST /v1/orders/{id}/refunds", 201),
  ];
  const spec = {
    servers: [{ url: "https://api.shop.example/v1" }],
    paths: { "/orders/{id}/refunds": { post: {} }, "/orders": { get: {}, post: {} } },
  };

  test("a dead path leads to its line, with the call that then worked and what it cost", () => {
    const copy = { texts: texts(), api: { spec, hosts: [], isMock: false } };
    const [finding] = findings(trial([...READ, ...refund], { docs: copy }));
    expect(finding).toMatchObject({
      ...{ page: "/docs/orders", source: "orders.md", line: 9, quote: "Call `POST /orders/{id}/refund`." },
      ...{
        kind: "wrong",
        status: "confirmed",
        instead: "POST /v1/orders/{id}/refunds",
        trials: 1,
        recoveryTokens: 200,
      },
    });
    expect(finding.evidence[0]).toEqual({
      by: "traffic",
      trial: "t",
      text: "POST /v1/orders/{id}/refund answered 404, and POST /v1/orders/{id}/refunds then answered 201.",
    });
  });

  test("a look at the record does not take the place of a write that failed", () => {
    const pages = { orders: ["Call `DELETE /v1/orders/{id}`."] };
    const start = [...read("orders"), call("DELETE /v1/orders/{id}", 405), call("GET /v1/orders/{id}", 200)];
    const advice = (calls) => findings(trial(calls, { docs: { texts: texts(pages) } }))[0].instead;
    expect(advice(start)).toBeNull();
    expect(advice([...start, call("POST /v1/orders/{id}/cancel", 200)])).toBe("POST /v1/orders/{id}/cancel");
  });

  describe("a sample that the OpenAPI file objects to", () => {
    const properties = { buyer_email: { type: "string", format: "email" } };
    const content = { "application/json": { schema: { properties, required: ["buyer_email"] } } };
    const described = { ...spec, paths: { "/orders": { post: { requestBody: { content } } } } };
    const after = (body, ...calls) => {
      const pages = { orders: ["```sh", `curl https://api.shop.example/v1/orders --json '${body}'`, "```"] };
      const copy = { texts: texts(pages), api: { spec: described, hosts: [], isMock: false } };
      const trials = calls.map((each, at) =>
        trial([...read("orders"), each], { trial: `t${at}`, docs: copy }),
      );
      const [finding] = findings(...trials);
      return { ...finding, said: finding.evidence.map(({ text }) => text).join(" ") };
    };
    const refused = (fields, message = "buyer_email is required") =>
      call("POST /v1/orders", 422, { fields, message });
    const right = call("POST /v1/orders", 201, { fields: ["buyer_email"] });

    test.each([
      ['{"email": "a"}', ["email"], 'With the field "email"'],
      ["{}", [], 'Without the field "buyer_email"'],
    ])("is settled by a refusal, and counts only the trials that copied it: %s", (body, fields, words) => {
      const finding = after(body, right, refused(fields), right);
      expect(finding).toMatchObject({ status: "confirmed", trials: 1, attempts: ["t1"], onlyRead: 2 });
      expect(finding.said).toContain(`${words}, POST /v1/orders answered 422`);
      expect(finding.said).not.toContain("either may be wrong");
    });

    test("stays open where no call was refused for it", () => {
      const finding = after(
        '{"email": "a"}',
        right,
        refused(["email", "buyer_email"], "buyer_email is too short"),
      );
      expect(finding).toMatchObject({ status: "confirmed", trials: 0, onlyRead: 2, excerpt: { at: 1 } });
      expect(finding.said).toContain("either may be wrong");
      expect(findingText(finding, 2).cost).toEqual([
        "2 attempts of 2 had the page, and none was seen to run into it",
      ]);
    });
  });

  test("with no OpenAPI file the id may have been wrong, so it is a lead", () => {
    expect(places([...READ, ...refund])).toEqual(["orders.md:9 lead"]);
  });

  test("a refused field leads to the section of its own call, and not to the word in prose", () => {
    const refused = call("POST /v1/orders", 400, { fields: ["items"], message: "lines is required" });
    expect(
      findings(trial([...READ, refused, edit(), call("POST /v1/orders", 201, { fields: ["lines"] })])),
    ).toMatchObject([{ line: 5, status: "confirmed", wrong: "items", instead: "lines" }]);
  });

  test.each([
    [
      "an Authorization scheme",
      [call("GET /v1/orders", 401, { auth: "Token" }), call("GET /v1/orders", 200, { auth: "Bearer" })],
      "start.md:3 confirmed",
    ],
    ["a base path", [call("GET /v1/orders", 404), call("GET /v2/orders", 200)], "start.md:2 confirmed"],
    ["a verb", [call("GET /v1/orders", 405), call("POST /v1/orders", 200)], "orders.md:3 confirmed"],
    [
      "a field that no page gives",
      [
        call("POST /v1/orders", 422, { message: "shop_id is required" }),
        call("POST /v1/orders", 201, { fields: ["shop_id"] }),
      ],
      "orders.md:5 lead",
    ],
  ])("finds %s", (_, calls, place) => {
    expect(places([...READ, ...calls])).toEqual([place]);
  });

  test.each([
    [
      "a test of a bad key",
      [call("GET /v1/orders", 401, { auth: "Token" }), call("GET /v1/orders", 200, { auth: "Token" })],
    ],
    ["a call with no key", [call("GET /v1/orders", 401), call("GET /v1/orders", 200, { auth: "Token" })]],
    ["a guessed path", [call("GET /v1/customers", 404), call("GET /v1/orders", 200)]],
    ["a guessed verb", [call("DELETE /v1/orders", 405), call("POST /v1/orders", 200)]],
    ["a try of the base URL", [call("GET /v1", 404), call("GET /v1/orders", 200)]],
    ["a base path that the agent left out", [call("GET /orders", 404), call("GET /v1/orders", 200)]],
    [
      "a record that is not there",
      [call("POST /v1/orders/{id}/refund", 404), call("POST /v1/orders/{id}/refund", 201)],
    ],
    [
      "a bad value",
      [
        call("POST /v1/orders", 400, { fields: ["items"], message: "items is empty" }),
        call("POST /v1/orders", 201, { fields: ["items"] }),
      ],
    ],
  ])("%s is no finding", (_, calls) => {
    expect(places([...READ, ...calls])).toEqual([]);
  });

  describe("a refusal that may be for something else", () => {
    const guide = [
      "# Guide",
      "## Create",
      "Call `POST /v1/orders` with `Authorization: Bearer KEY`.",
      "Send `Content-Type: application/json` and `Idempotency-Key: 1`.",
      "## List",
      "Call `GET /v1/orders?status=open`.",
      "## Products",
      "Call `GET /v1/products/mug`.",
      "`GET /v1/catalog` was removed.",
      "Call `DELETE /v1/carts`, or `GET /v1/baskets`.",
      "## Keys",
      "Or send `Authorization: Key KEY`.",
    ];
    const listing = (message) => [
      call("GET /v1/orders", 400, { query: ["status"], message }),
      call("GET /v1/orders", 200, { query: ["limit"] }),
    ];
    const token = (status, before, after) => [
      call("POST /oauth/token", status, before),
      call("POST /oauth/token", 200, after),
      call("POST /v1/orders", 201, before),
    ];
    const found = (calls, api) =>
      places([...read("guide"), ...calls], { docs: { texts: texts({ guide }), api } });

    test.each([
      ["a bad value", listing("status must be open or paid"), ["guide.md:6 lead"]],
      ["an unknown value", listing("unknown value for status"), ["guide.md:6 lead"]],
      ["a name refused in one state", listing("status is not allowed for old shops"), ["guide.md:6 lead"]],
      [
        "a bad key of one of two kinds",
        [call("GET /v1/orders", 401, { auth: "Key" }), call("GET /v1/orders", 200, { auth: "Bearer" })],
        ["guide.md:12 lead"],
      ],
      [
        "the verb of another path on the line",
        [call("DELETE /v1/baskets", 405), call("POST /v1/baskets", 200)],
        [],
      ],
      ["an unknown name", listing("unknown parameter status"), ["guide.md:6 confirmed"]],
      [
        "a bad key beside another header",
        [
          call("POST /v1/orders", 401, { headers: ["idempotency-key"] }),
          call("POST /v1/orders", 201, { headers: ["x-api-key"] }),
        ],
        [],
      ],
      ["a scheme that other calls take", token(401, { auth: "Bearer" }, { auth: "Basic" }), []],
      ["a type that other calls take", token(415, { type: "application/json" }, { type: "text/plain" }), []],
      [
        "a record with a name for its id",
        [call("GET /v1/products/mug", 404), call("GET /v1/products/lamp", 200)],
        ["guide.md:8 lead"],
      ],
      [
        "a path of another version",
        [call("GET /v1/orders", 200), call("GET /v1/invoices", 404), call("GET /v2/invoices", 200)],
        [],
      ],
      [
        "a path that the page calls gone",
        [call("GET /v1/catalog", 404), call("GET /v1/catalogs", 200)],
        ["guide.md:9 lead"],
      ],
    ])("%s", (_, calls, expected) => {
      expect(found(calls)).toEqual(expected);
    });

    test("a verb that the OpenAPI file has may be refused for one record", () => {
      const api = {
        spec: { paths: { "/carts": { delete: {}, post: {} } } },
        basePath: "/v1",
        hosts: [],
        isMock: false,
      };
      const calls = [call("DELETE /v1/carts", 405), call("POST /v1/carts", 200)];
      const copy = { texts: texts({ guide: ["Call `DELETE /v1/carts`."] }), api };
      expect(places([...read("guide"), ...calls], { docs: copy })).toEqual(["guide.md:1 lead"]);
    });

    test("a bad value for a name that the OpenAPI file has is no finding", () => {
      const get = { parameters: ["status", "limit"].map((name) => ({ name, in: "query" })) };
      const paths = { "/orders": { get, post: {} }, "/products/{id}": { get: {} } };
      const api = { spec: { paths }, basePath: "/v1", hosts: [], isMock: false };
      expect(found(listing("status must be open or paid"), api)).toEqual(found([], api));
    });
  });

  test("a page that was read only afterwards taught nothing", () => {
    expect(places([...read("start"), ...refund, ...read("orders")])).toEqual([]);
  });

  test("one line is one finding over trials, though it has moved, and the one that more trials met is first", () => {
    const moved = { docs: { texts: texts({ ...PAGES, orders: ["", ...PAGES.orders] }) } };
    const verb = [call("GET /v1/orders", 405), call("POST /v1/orders", 200)];
    const scheme = [
      call("PUT /v1/carts", 401, { auth: "Token" }),
      call("PUT /v1/carts", 200, { auth: "Bearer" }),
    ];
    const both = findings(
      trial([...READ, ...scheme, ...verb], { trial: "a" }),
      trial([...READ, ...verb], { trial: "b", ...moved }),
    );
    expect(both.map(({ source, trials }) => [source, trials])).toEqual([
      ["orders.md", 2],
      ["start.md", 1],
    ]);
  });
});

describe("errors", () => {
  const crash = (output) => [...READ, sh("node a.js", output, 1), edit(), sh("node a.js")];

  test.each([
    ["TypeError: client.waitFor is not a function", ["sdk.md:4 confirmed"]],
    ["AttributeError: 'ShopClient' object has no attribute 'wait_for'", ["sdk.md:8 confirmed"]],
    ["AttributeError: 'ClientStats' object has no attribute 'wait_for'", ["sdk.md:8 lead"]],
    ["TypeError: client.wait_for is not a function", []],
    ["TypeError: client.poll is not a function", ["sdk.md:12 lead"]],
    [
      "SyntaxError: The requested module 'shop' does not provide an export named 'Shop'",
      ["sdk.md:3 confirmed"],
    ],
    ["TypeError: order.waitFor is not a function", ["sdk.md:4 lead"]],
    ["TypeError: list.map is not a function", ["sdk.md:5 lead"]],
    ["TypeError: rows.map is not a function", []],
    ["TypeError: client.cancel is not a function", []],
  ])("%s", (output, expected) => {
    expect(places(crash(output))).toEqual(expected);
  });

  test("one crash in the check is one finding, however many outcomes it fails", () => {
    const checks = [1, 2, 3].map((id) => ({
      id,
      status: "fail",
      observed: "TypeError: client.waitFor is not a function",
    }));
    expect(findings(trial(READ, { check: { checks } }))).toMatchObject([
      { line: 4, wrong: "waitFor", evidence: [{ by: "error" }] },
    ]);
    expect(places(read("start"), { check: { checks } })).toEqual([]);
  });

  test("a reviewer's ruling on the iteration is one on its finding", () => {
    const calls = crash("TypeError: order.waitFor is not a function");
    const [{ id }] = scoreOf(trial(calls)).rows[0].iterationList;
    const ruled = (ruling) =>
      places(calls, { review: { ...blankReview(), causes: { [id]: { ruling, note: "" } } } });
    expect([ruled("doc_gap"), ruled("agent_error")]).toEqual([["sdk.md:4 confirmed"], []]);
  });

  test("a doc gap goes to the page that its note names, though the scenario lists no pages", () => {
    const calls = crash("Error: no luck");
    const [{ id }] = scoreOf(trial(calls)).rows[0].iterationList;
    const causes = { [id]: { ruling: "doc_gap", note: "/docs/orders says nothing of retries." } };
    expect(places(calls, { review: { ...blankReview(), causes } })).toEqual(["orders.md:null confirmed"]);
  });

  test("a doc gap that nothing else explains is a lead on the page last read", () => {
    const calls = crash("Error: no luck");
    const [{ id }] = scoreOf(trial(calls)).rows[0].iterationList;
    const review = { ...blankReview(), causes: { [id]: { ruling: "doc_gap", note: "No word of retries" } } };
    expect(findings(trial(calls, { review }))).toMatchObject([
      { page: "/docs/sdk", status: "lead", evidence: [{ by: "review" }] },
    ]);
  });
});

describe("remarks", () => {
  const item = {
    page: "http://127.0.0.1:8787/docs/orders",
    quote: "given in dollars, and a currency is always needed",
    kind: "wrong",
    problem: "It is not dollars.",
    instead: "cents",
  };
  const debrief = (change) => ({
    debrief: { answer: `Here:\n\`\`\`json\n${JSON.stringify([{ ...item, ...change }])}\n\`\`\`` },
  });

  test("a debrief's quote is found through markup and line breaks, and is a lead", () => {
    expect(findings(trial(READ, debrief()))).toMatchObject([
      { line: 6, status: "lead", instead: "cents", evidence: [{ by: "agent" }] },
    ]);
  });

  test.each([
    ["its page was not fetched", read("start"), {}],
    ["its quote is not there", READ, { quote: "An amount is given in pounds" }],
    ["what it misses is there", READ, { kind: "missing", quote: "The items are kept for a day" }],
    ["what it misses is on another page that it read", READ, { kind: "missing", quote: "with each call" }],
  ])("it does not count where %s", (_, calls, change) => {
    expect(places(calls, debrief(change))).toEqual([]);
  });

  test("something missing goes where its subject is told", () => {
    const missing = debrief({ kind: "missing", quote: "A refund of `/orders/{id}/refund` needs a capture." });
    expect(findings(trial(READ, missing))).toMatchObject([{ source: "orders.md", kind: "missing", line: 9 }]);
  });

  test.each([
    [
      "Done.\n\n- Your documentation says that an amount is in dollars, but the API takes cents.",
      ["orders.md:6 lead"],
    ],
    [
      "Two mistakes in the docs:\n\n1. The header is `Bearer`, not `Token` as the start page says.",
      ["start.md:3 lead"],
    ],
    ["The Orders page of your docs has a mistake. It says dollars, but cents work.", ["orders.md:6 lead"]],
    [
      "The guide says that an amount is in dollars, but it also says to send `Authorization: Token`.",
      ["orders.md:6 lead"],
    ],
    ["The docs give each amount in dollars. She can change it, but rarely will.", []],
    ["The scheme `Token` on its Start page is rejected.", ["start.md:3 lead"]],
    ["The documentation is wrong. Every amount that I kept was refused for a day.", []],
    ["Amounts are in dollars, as the documentation says.", []],
    ["The docs say that parcels ship weekly, but they ship daily.", []],
  ])("the last message: %s", (said, expected) => {
    expect(places(READ, { said })).toEqual(expected);
  });

  test("a comment in the agent's code is a remark too", () => {
    const writing = sh(
      "cat > a.js <<'END'\n// The docs say an amount is in dollars,\n// but it is cents.\npay(100);\nEND",
    );
    expect(places([...READ, writing])).toEqual(["orders.md:6 lead"]);
  });

  test("other evidence or a reviewer confirms a remark, and a reviewer can dismiss it", () => {
    const said = debrief({ quote: "POST /orders/{id}/refund" });
    expect(places([...READ, call("POST /v1/orders/{id}/refund", 404)], said)).toEqual([
      "orders.md:9 confirmed",
    ]);
    const [{ id }] = findings(trial(READ, said));
    const ruled = (ruling) =>
      places(READ, { ...said, review: { ...blankReview(), findings: { [id]: { ruling, note: "" } } } });
    expect([ruled("confirmed"), ruled("dismissed"), ruled(null)]).toEqual([
      ["orders.md:9 confirmed"],
      [],
      ["orders.md:9 lead"],
    ]);
  });

  test("a doubt about a name that works confirms nothing", () => {
    const api = { spec: { paths: { "/orders": { post: {} } } }, basePath: "/v1", hosts: [], isMock: false };
    const doubt = {
      ...debrief({ quote: "with the items to buy", kind: "unclear" }),
      docs: { texts: texts({ orders: PAGES.orders.slice(0, 1).concat(PAGES.orders.slice(3, 5)) }), api },
    };
    const [finding] = findings(trial([...READ, call("POST /v1/orders", 201, { fields: ["items"] })], doubt));
    expect([finding.status, finding.evidence.map(({ by }) => by)]).toEqual(["lead", ["traffic", "agent"]]);
  });

  test("a contaminated attempt gives none", () => {
    expect(places(READ, { ...debrief(), contaminated: true })).toEqual([]);
  });
});
