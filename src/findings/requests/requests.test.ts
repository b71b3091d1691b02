import { expect, test } from "bun:test";
import { requestsIn } from "./requests.ts";

const read = (text) => requestsIn({ source: "a.md", pages: ["/docs/a"], text });
const block = (language, ...lines) => `\`\`\`${language}\n${lines.join("\n")}\n\`\`\`\n`;
const placed = (parts = []) => parts.map(({ name, line }) => `${name}@${line}`);
const summary = ({ verb, address, query, headers, body }) =>
  [verb, address.text, ...placed(query), ...placed(headers), ...placed(body?.value.fields)].join(" ");
const variable = (name) => `$\{${name}}`;

test.each([
  ["a prompt and output", ["$ curl -sSXPUT https://a.test/x", '{"ok": true}'], "PUT https://a.test/x"],
  [
    "a URL after options with values",
    ["curl -o a/b.json -m 5 --url https://a.test/x"],
    "GET https://a.test/x",
  ],
  ["an unknown variable", ["curl $BASE/x/<order id>"], `GET ${variable("BASE")}/x/<order_id>`],
  ["a query that is not quoted", ["curl a.test/x?a=1&b=2 -H 'K: v'"], "GET a.test/x a@2 b@2 K@2"],
  ["-G", ["curl -G a.test/x \\", " --data-urlencode 'q=a b' \\ ", " -d n=1"], "GET a.test/x q@3 n@4"],
  ["-F", ["curl a.test/x -F file=@a.pdf -F 'meta[a]=1'"], "POST a.test/x file@2 meta@2"],
  ["--json", ["curl a.test/x --json '{", '"a": 1,', '"b": 2}\''], "POST a.test/x Content-Type@2 a@3 b@4"],
  ["a here-document", ["curl a.test/x -d @- <<EOF", '{"a": $N,', '"b": 2}', "EOF"], "POST a.test/x a@3 b@4"],
  [
    "a body in a variable",
    ["B=$(cat <<'E'", '{"a": 1}', "E", ")", 'curl a.test/x -d "$B"'],
    "POST a.test/x a@3",
  ],
  ["jq", ["curl a.test/x -d \"$(jq -n --arg a 1 '{a: $a, b}')\""], "POST a.test/x a@2 b@2"],
])("curl with %s", (_name, lines, expected) => {
  expect(read(block("bash", ...lines)).map(summary)).toEqual([expected]);
});

test("a function and a variable of an earlier block keep their own lines", () => {
  const define = block(
    "sh",
    "API=https://a.test/v1",
    `call() { curl "$API/$1" -H "Key: $K" "${variable("@:2")}"; }`,
  );
  const [request] = read(define + block("sh", `ID=$(call orders -d '{"a": 1}' | jq .id)`));
  expect([summary(request), request.line]).toEqual(["POST https://a.test/v1/orders Key@3 a@6", 6]);
});

test.each([
  [
    "http",
    ["POST /x?a=1 HTTP/1.1", "Host: a.test", "K: v", "", '{"b": 1}'],
    "POST https://a.test/x a@2 K@4 b@6",
  ],
  [
    "js",
    [
      "const base = 'https://a.test';",
      "const data = { a: 1, b };",
      `await fetch(\`${variable("base")}/x\`, {`,
      "method: 'PUT', body: JSON.stringify(data) });",
    ],
    "PUT https://a.test/x a@3 b@3",
  ],
  [
    "ts",
    ["axios.post(url + '/x', { a: f(1, 2) }, { params: { q: 1 } })"],
    `POST ${variable("url")}/x q@2 a@2`,
  ],
  [
    "python",
    [
      'url = f"https://a.test/x/{id}"',
      'requests.patch(url, json={"a": True}, # why',
      '  headers={"K": key})',
    ],
    `PATCH https://a.test/x/${variable("id")} K@4 a@3`,
  ],
  ["python", ['httpx.request("DELETE", "https://a.test/x")', 'data.get("a/b")'], "DELETE https://a.test/x"],
])("a block of %s", (language, lines, expected) => {
  expect(read(block(language, ...lines)).map(summary)).toEqual([expected]);
});

test.each([
  ["Call `POST /x/{id}`.", "POST /x/{id}"],
  ["Send a `POST` request to the `/x` endpoint.", "POST /x"],
  ["## GET /x/:id", "GET /x/:id"],
  ["Then GET https://a.test/x?a=1.", "GET https://a.test/x a@1"],
  ["| **DELETE** | [/x/\\{id\\}](#x) |", "DELETE /x/{id}"],
  ["| `/x` | PUT | Replaces it |", "PUT /x"],
  ['openapi: "post /x"', "POST /x"],
  ['<Endpoint path="/x" method="get" />', "GET /x"],
  ['<Route method="GET">/x/[{id}](/docs/id)</Route>', "GET /x/{id}"],
  ["Use `orders.create`.", " orders.create"],
])("text: %s", (text, expected) => {
  expect(read(text).map(summary)).toEqual([expected]);
});

test.each([
  ['curl $BASE/x -H "Key: $KEY" -d \'{"a": 1}\'', true],
  ["curl $BASE/x/$ID", false],
  ["curl $BASE/x?key=YOUR_KEY", false],
  ['curl $BASE/x -d \'{"a": "f3b8…"}\'', false],
  ["curl $BASE/x -d '{\"a\": 1, ...}'", false],
  ["curl $BASE/x -d @order.json", false],
  ["curl -X POST $BASE/x\n  -d '{}'", false],
])("%j is whole: %p", (command, whole) => {
  expect(read(block("sh", command))).toMatchObject([{ whole }]);
});

test("samples that would grow without end are read as far as the limits", () => {
  const doubling = Array.from({ length: 60 }, () => "A=$A$A");
  const texts = [
    block("sh", "A=x", ...doubling, 'curl a.test/x -d "$A"'),
    block("sh", `f() { ${"f; ".repeat(100)}}`, "f", "curl a.test/x"),
    block("sh", `curl a.test/x -d '${"[".repeat(50_000)}'`),
    block("js", "a = [1]", ...doubling.map(() => "a = [a, a]"), "axios.post('a.test/x', a)"),
  ];
  for (const text of texts) expect(read(text)).toMatchObject([{ url: "a.test/x" }]);
});
