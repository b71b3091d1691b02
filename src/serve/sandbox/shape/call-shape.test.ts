import { expect, test } from "bun:test";
import { visitOf } from "../visit.ts";
import { callShapes } from "./call-shape.ts";
import { readsAsName } from "./names.ts";

const FORM = "application/x-www-form-urlencoded";

function shape(
  { target = "/orders", path = "/orders", headers = {}, body = "", reply, spec },
  shapeOf = callShapes(spec),
) {
  const request = new Request(`http://sandbox${target}`, { method: "POST", headers });
  const text = typeof body === "string" ? body : JSON.stringify(body);
  return shapeOf({ visit: visitOf(request, () => {}, "probe"), path, body: { text, isWhole: true } }, reply);
}

test("names are told from values by their looks", () => {
  const names =
    "id _id $filter @type line1 address_line_2 sha256 oauth2_token attributesToRetrieveFromIndex toUserId x-api-key user.name EndpointURL";
  const values =
    "7 ord_1 cus_NffrFeUfNV SKU-42 abc123 a@b.io example.com 10.0.0.1 https://a.b/c sk_live_abcdefgh 3f2b8c1e-0d43-4a91-b5e8-3f1c6a9d0002 qwertyuiopasdfghjklzxcvbnm 2026-01-02 Zoë";
  expect(names.split(" ").filter((name) => !readsAsName(name))).toEqual([]);
  expect([...values.split(" "), "Ana Lima", ""].filter(readsAsName)).toEqual([]);
});

test.each([
  [
    "lists have no index",
    "application/json",
    { parts: [{ id: 1 }, { quantity: 2 }] },
    "parts parts.id parts.quantity",
  ],
  ["a list at the top", "application/json", [{ id: 1 }], "id"],
  [
    "keys that are values",
    "application/json",
    { to: { "a@b.io": { role: 1 }, u_81: {} } },
    "to to.* to.*.role",
  ],
  ["JSON that curl calls a form", FORM, { sku: "A" }, "sku"],
  ["JSON lines", "application/x-ndjson", '{"a":1}\n{"a":2}\n', "a"],
  ["a form", FORM, "items[0][price]=3&expand[]=x&to[a%40b.io]=1", "items items.price expand to to.*"],
  ["text that curl calls a form", FORM, "hello", undefined],
  ["JSON that is broken", "application/json", '{"sku": secret}', undefined],
  ["a key named as a built-in one", "application/json", '{"__proto__":{"a":1}}', "__proto__ __proto__.a"],
])("fields: %s", (_, type, body, fields) => {
  expect(shape({ headers: { "content-type": type }, body }).fields).toEqual(fields?.split(" "));
});

test("the OpenAPI file says which keys are names, and which objects are maps", () => {
  const metadata = { $ref: "#/components/schemas/Map" };
  const schemas = {
    Map: { additionalProperties: { type: "string" } },
    Order: { properties: { metadata, iso_4217: {} } },
  };
  const sent = {
    target: "/orders?metadata[alice]=1&filter[status]=x&ids[3]=1&tok_8f3a",
    spec: { components: { schemas } },
  };
  expect(shape({ ...sent, body: { iso_4217: "EUR", metadata: { alice: "x" } } })).toMatchObject({
    query: ["metadata[*]", "filter[status]", "ids[]", "*"],
    fields: ["iso_4217", "metadata", "metadata.*"],
  });
});

test("counts and depth are bounded, and the deepest fields go first", () => {
  const word = (number) => number.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
  const wide = Object.fromEntries(Array.from({ length: 5000 }, (_, at) => [word(at), 1]));
  const { fields, query } = shape({
    target: `/orders?${new URLSearchParams(wide)}`,
    body: { wide, last: 1 },
  });
  expect([fields.length, fields.slice(0, 2), query.length]).toEqual([100, ["wide", "last"], 40]);
  expect(shape({ body: `${'{"a":['.repeat(3000)}1${"]}".repeat(3000)}` }).fields.at(-1)).toBe("a.a.a.a.a.a");
});

test.each([
  ["Bearer abc", "Bearer"],
  ["token  abc", "token"],
  ["justakey", undefined],
  ["k3y_81 abc", undefined],
])("the scheme of %s", (authorization, auth) => {
  expect(shape({ headers: { authorization } }).auth).toBe(auth);
});

test("an answer's fields are given when one is new", () => {
  const shapeOf = callShapes();
  const answers = [{ id: 1 }, { id: 2 }, { id: 3, note: { text: "" } }, { id: 4 }];
  expect(answers.map((body) => shape({ reply: { status: 200, body } }, shapeOf).answer)).toEqual([
    ["id"],
    undefined,
    ["id", "note", "note.text"],
    undefined,
  ]);
});

const SENT = {
  target: "/users/alice/orders?state=shipped&q=caf%C3%A9+noir",
  path: "/users/{name}/orders",
  headers: { authorization: `Basic ${btoa("acct:hunter")}`, cookie: "sid=a9f3k2m8x7" },
  body: '{"note":"Ring the bell of Mr Okafor","qty":17,"to":"zo\\u00eb@lima.example","city":"東京","user":"order"}',
};

test.each([
  [{ message: "qty must be at most 10, not 17" }, "qty must be at most 10, not …"],
  [{ error: "No user ALICE in state 'shipped'" }, "No user … in state '…'"],
  [{ error: { message: "order_id is required", param: "order_id" } }, "order_id is required"],
  [{ error: { message: "Bad value", param: "qty", type: "x" } }, "qty: Bad value"],
  [
    { detail: [{ loc: ["body", "parts", 0, "sku"], msg: "Field required", input: { a: "b c" } }] },
    "body.parts.sku: Field required",
  ],
  [
    { message: "Invalid", errors: [{ field: "title", code: "missing_field" }] },
    "Invalid; title: missing_field",
  ],
  [{ errors: [{ title: "Too long", source: { pointer: "/data/note" } }] }, "Too long; /data/note"],
  [{ errors: { to: ["is taken"], "bob@x.io": ["is odd"] } }, "to: is taken"],
  [{ quantity: ["This field is required."] }, "quantity: This field is required."],
  [{ error: "conflict", existing: { name: "Bob", message: "hi" }, stack: "at x" }, "conflict"],
  [{ message: 'note "Ring the bell of Mr Oka..." is too long' }, 'note "…..." is too long'],
  [{ message: "zoë@lima.example and bob@other.example cannot be reached" }, "… and … cannot be reached"],
  [{ message: "Nothing matches café noir or caf%C3%A9+noir" }, "Nothing matches … or …"],
  [{ message: "都市東京は無効" }, "都市…は無効"],
  [{ message: "Wrong password hunter for acct; session a9f3k2" }, "Wrong password … for …; session …"],
  [{ message: "Use sk_live_0123456789abcdef" }, "Use [masked:api_key]"],
  [
    "<html><style>p{}</style><pre>Cannot POST /users/alice/orders &amp; so on</pre>",
    "Cannot POST /users/…/orders & so on",
  ],
  ['{"message": "cut', undefined],
  [{}, undefined],
  ["word ".repeat(100_000), `${"word ".repeat(60)}…`],
])("the message of error %#", (body, message) => {
  expect(shape({ ...SENT, reply: { status: 400, body } }).message).toBe(message);
});

test("a value that an error page spells with an entity is left out whole", () => {
  const reply = { status: 400, body: "<p>No customer Fran&ccedil;oise</p>" };
  expect(shape({ body: { name: "Françoise" }, reply }).message).toBe("No customer …");
});
