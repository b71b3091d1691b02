import { describe, expect, test } from "bun:test";
import { api, docs, edit, evidenceOf, rowOf, scoreOf, sh } from "../../test/support/made-up-run.ts";
import { blankReview } from "../record/formats/review.ts";

const ALL = ["html", "markdown", "llms", "mcp"];
const page = (name, fact, surfaces = ALL) => ({
  path: `/docs/${name}`,
  source: `${name}.md`,
  facts: fact ? [{ text: fact, surfaces }] : [],
});
const covering = (pages, more = {}) => ({
  scenario: "shop",
  outcomes: [{ id: 1, title: "Orders", hard: false, operations: ["orders.create"], pages }],
  operations: [{ operation: "orders.create", pages }],
  errors: [],
  ...more,
});
const ORDERS = page("orders", "Send an Idempotency-Key & retry");
const coverage = covering([ORDERS]);
const HTML = '<p>Send an <a href="/x"><code>Idempotency-Key</code></a> &amp;\nretry.</p>';

const read = (output = HTML, name = "orders") => sh(`curl $B/docs/${name}`, output, 0, docs(`/docs/${name}`));
const deadEnd = sh("curl $B/docs/orders.md", "Not found", 0, docs("/docs/orders.md", 404, "markdown"));
const refused = (status = 400) =>
  sh("node a.js", "Error: bad_request", 1, api("orders.create", status, "bad_request"));
const mended = [edit(), sh("node a.js", "", 0, api("orders.create"))];
const failing = (note = "") => ({ ...blankReview(), outcomes: { 1: { status: "fail", note } } });
const mcp = (output, event) => ({
  kind: "mcp",
  tool: "docs",
  input: "{}",
  output,
  result: "ok",
  events: [event],
});

describe("a page's state and the proposed cause, where the page was", () => {
  test.each([
    ["never fetched", [refused(), ...mended], "never_fetched", "unattributed"],
    [
      "only asked about with HEAD",
      [
        sh("curl -I $B/docs/orders", "", 0, docs("/docs/orders", 200, "html", { verb: "HEAD" })),
        refused(),
        ...mended,
      ],
      "never_fetched",
      "unattributed",
    ],
    ["a dead end", [deadEnd, refused(), ...mended], "dead_end", "unattributed"],
    ["a dead end, then read", [deadEnd, read(), refused(), ...mended], "read", "agent_error"],
    ["fetched after", [refused(), read(), ...mended], "fetched_after", "unattributed"],
    [
      "cut before its fact",
      [read("<h1>Orders</h1> [truncated]"), refused(), read(), ...mended],
      "cut_short",
      "unattributed",
    ],
    ["cut after its fact", [{ ...read(), cutShort: true }, refused(), ...mended], "read", "agent_error"],
    [
      "saved to a file and then read",
      [read(""), sh("cat page", HTML), refused(), ...mended],
      "read",
      "agent_error",
    ],
    [
      "read as Markdown over MCP",
      [
        mcp("Send an [`Idempotency-Key`](/x) & retry", docs("/docs/orders", 200, "mcp")),
        refused(),
        ...mended,
      ],
      "read",
      "agent_error",
    ],
    [
      "read in the full text",
      [sh("curl $B/llms-full.txt", HTML, 0, docs("/llms-full.txt", 200, "llms")), refused(), ...mended],
      "read",
      "agent_error",
    ],
    [
      "only quoted by a search",
      [mcp("Orders…", docs("/mcp", 200, "mcp", { pages: [], hits: ["/docs/orders"] })), refused(), ...mended],
      "cut_short",
      "unattributed",
    ],
    ["fetched in a call with no recorded output", [read(null), refused(), ...mended], "read", "unattributed"],
  ])("%s", (_name, calls, state, cause) => {
    const { blame, iterationList } = rowOf(calls, { coverage });
    expect(blame).toMatchObject([
      { kind: "api_error", pages: [{ path: "/docs/orders", source: "orders.md", state }] },
    ]);
    expect(iterationList).toMatchObject([{ cause, confirmed: false }]);
  });
});

test.each([
  ["lacks the fact", [], 'Add "Idempotency-Key", which it lacks.'],
  [
    "has it only on a surface that is off",
    ["openapi"],
    'Add "Idempotency-Key" to a surface that is on. It is only in openapi.',
  ],
])("a page that %s is a doc gap, and is ranked alone", (_name, surfaces, remedy) => {
  const lacking = covering([page("start"), page("orders", "Idempotency-Key", surfaces)]);
  const { rows, pagesToFix } = scoreOf(evidenceOf([read(""), refused(), ...mended], { coverage: lacking }));
  expect(rows[0].errors).toEqual({
    docGap: 1,
    apiLegibility: 0,
    agentError: 0,
    unattributed: 0,
    confirmed: 0,
  });
  expect(pagesToFix).toMatchObject([{ path: "/docs/orders", advice: "add", remedy }]);
});

test("an answer that misleads, or that comes again after a fix, is API legibility", () => {
  const errors = [{ error: "bad_request", misleading: true, pages: [ORDERS] }];
  const causes = (calls, coverage) => rowOf(calls, { coverage }).iterationList.map(({ cause }) => cause);
  expect(causes([read(), refused(), ...mended], covering([], { errors }))).toEqual(["api_legibility"]);
  expect(causes([read(), refused(), edit(), refused(), ...mended], coverage)).toEqual([
    "agent_error",
    "api_legibility",
  ]);
});

test("a fault in the agent's own code is its own, and one that may come from the API's shape is not guessed at", () => {
  const causeOf = (output) =>
    rowOf([sh("node a.js", output, 1), edit()], { coverage }).iterationList[0].cause;
  expect(causeOf("SyntaxError: missing ) after argument list")).toBe("agent_error");
  expect(causeOf("SyntaxError: Unexpected token '<' is not valid JSON")).toBe("unattributed");
  expect(causeOf("TypeError: Cannot read properties of undefined (reading 'currency')")).toBe("unattributed");
});

test("a 401 names no page unless the scenario gives one, and what was read just before is listed", () => {
  const calls = [
    read("", "a"),
    read("", "b"),
    read("", "c"),
    read("", "d"),
    read("", "c"),
    refused(401),
    read("", "e"),
    ...mended,
  ];
  const { rows, pagesToFix } = scoreOf(evidenceOf(calls, { coverage }));
  expect([rows[0].blame, pagesToFix]).toMatchObject([
    [{ pages: [], readJustBefore: ["/docs/c", "/docs/d", "/docs/b"] }],
    [],
  ]);
  const errors = [{ error: "401", misleading: false, pages: [page("keys")] }];
  expect(scoreOf(evidenceOf(calls, { coverage: covering([ORDERS], { errors }) })).pagesToFix).toMatchObject([
    { path: "/docs/keys", advice: "link" },
  ]);
});

test("a fact that only the API's own answer showed is no sign of having read the page", () => {
  const told = sh("node a.js", `Error: bad_request. ${HTML}`, 1, api("orders.create", 400, "bad_request"));
  const { iterationList } = rowOf([read("cut"), told, edit(), refused(), ...mended], { coverage });
  expect(iterationList.map(({ cause }) => cause)).toEqual(["unattributed", "unattributed"]);
});

test("a page with no facts that went to a file is not said to have reached the model, and a 500 names no page", () => {
  const saved = sh("curl $B/docs/orders -o page", "", 0, docs("/docs/orders"));
  const bare = { coverage: covering([page("orders")]) };
  expect(rowOf([saved, refused(), ...mended], bare).errors).toMatchObject({ agentError: 0, unattributed: 1 });
  expect(rowOf([read(), refused(), ...mended], bare).errors).toMatchObject({ agentError: 1 });
  expect(rowOf([read(), refused(500), ...mended], bare).blame).toMatchObject([{ pages: [] }]);
});

test("without a transcript a page that was sent is never called cut short", () => {
  const { blame } = rowOf([read("cut")], { coverage, review: failing("No order"), transcript: false });
  expect(blame).toMatchObject([
    {
      outcome: 1,
      quote: "No order",
      pages: [{ state: "read", detail: expect.stringContaining("No transcript") }],
    },
  ]);
});

test("an error that cost nothing, or that a reviewer lays on the agent, is listed and not ranked", () => {
  const provoked = [sh("npm test", "", 0, api("orders.create"), api("orders.create", 400))];
  const [{ id }] = rowOf([read(), refused(), ...mended]).iterationList;
  const review = { ...blankReview(), causes: { [id]: { ruling: "agent_error", note: "" } } };
  for (const evidence of [
    evidenceOf(provoked, { coverage }),
    evidenceOf([read(), refused(), ...mended], { coverage, review }),
  ]) {
    const { rows, pagesToFix } = scoreOf(evidence);
    expect([rows[0].blame, pagesToFix]).toMatchObject([[{ excused: expect.any(String) }], []]);
  }
});

test("pages rank by trials affected, then by tokens spent recovering", () => {
  const trial = (name, on, calls, more) =>
    evidenceOf(calls, { trial: name, coverage: covering([page(on)]), ...more });
  const slow = [refused(), sh("ls"), sh("ls"), ...mended];
  const { pagesToFix } = scoreOf(
    trial("a", "cheap", [refused(), ...mended]),
    trial("b", "dear", slow),
    trial("c", "common", mended, { review: failing("No order") }),
    trial("d", "common", mended, { review: failing() }),
    trial("e", "perhaps-a-test", slow, { transcript: false }),
  );
  expect(pagesToFix.map(({ source, trials, recoveryTokens }) => [source, trials, recoveryTokens])).toEqual([
    ["common.md", ["c", "d"], null],
    ["dear.md", ["b"], 400],
    ["cheap.md", ["a"], 200],
  ]);
  expect(pagesToFix[0]).toMatchObject({ failure: "Outcome 1 failed: Orders", advice: "link" });
});

test("tokens that mended two errors of one page count once", () => {
  const both = sh("node a.js", "Error: no", 1, api("orders.create", 400), api("orders.create", 422));
  const { rows, pagesToFix } = scoreOf(evidenceOf([both, ...mended], { coverage }));
  expect([rows[0].blame.length, pagesToFix[0].recoveryTokens]).toEqual([2, 200]);
});
