import { expect, test } from "bun:test";
import { api, docs, edit, evidenceOf, scoreOf, sh } from "../../test/support/made-up-run.ts";

const KEY = "Idempotency-Key";
const sent = docs("/docs/orders");
const summary = (output, result = "ok") => ({
  ...{ kind: "fetch", tool: "WebFetch", input: "http://127.0.0.1:1/docs/orders" },
  ...{ output, result, events: [sent] },
});
const curl = (output, pipe = "") => sh(`curl $B/docs/orders${pipe}`, output, 0, sent);
const worked = sh("node a.js", "", 0, api("orders.create"));
const failure = [
  sh("node a.js", "Error: bad_request", 1, api("orders.create", 400, "bad_request")),
  curl(`Send an ${KEY} within 14 days.`),
  edit(),
  worked,
];

function scored(calls, fact = KEY, surfaces = ["html"]) {
  const page = { path: "/docs/orders", source: "orders.md" };
  const pages = [{ ...page, facts: [{ text: fact, surfaces }] }];
  const coverage = {
    scenario: "shop",
    outcomes: [{ id: 1, title: "Orders", hard: false, operations: ["orders.create"], pages }],
    operations: [{ operation: "orders.create", pages }],
    errors: [],
    pages: [{ ...page, digest: "d", unlinkedFrom: [] }],
  };
  return scoreOf(evidenceOf(calls, { coverage }));
}

test.each([
  ["a summary", [summary("It is about orders."), worked], KEY, "lead", "summary"],
  ["a summary, before a failure", [summary("It is about orders."), ...failure], KEY, "confirmed", "summary"],
  ["a summary that may have reworded it", [summary("Two weeks."), ...failure], "14 days", "lead", "summary"],
  ["a cut", [{ ...curl("Orders"), cutShort: true }, worked], "14 days", "lead", "cut its output"],
  [
    "a cut, before a failure",
    [{ ...curl("Orders"), cutShort: true }, ...failure],
    "14 days",
    "confirmed",
    "cut its output",
  ],
  ["the agent's own filter", [curl("Orders", " | head -3"), ...failure], KEY, "lead", "filter"],
])("a fact that was lost to %s is a finding", (_, calls, fact, status, words) => {
  const { findings, pagesToFix } = scored(calls, fact);
  expect(findings).toMatchObject([{ source: "orders.md", kind: "unreachable", status }]);
  expect(findings[0].evidence[0].text).toMatch(new RegExp(`"${fact}" never reached the model: .*${words}`));
  expect(pagesToFix).toMatchObject([{ state: "cut_short", advice: "rewrite" }]);
});

test.each([
  ["the summary kept it", [summary(`Send \`${KEY}\`.`), worked]],
  ["the agent went back for it", [summary("It is about orders."), curl(KEY), worked]],
  ["the tool makes no summary", [{ ...summary("Orders."), tool: "webfetch" }, worked]],
  ["no summary was made", [summary("API Error: 500", "failed"), worked]],
  ["the transcript lacks the summary", [summary(null), worked]],
  ["the page was also saved to a file", [summary("Orders."), curl("", " -o page"), worked]],
  ["the page was never sent", [worked]],
  ["the form that was sent does not hold it", [summary("Orders."), worked], ["markdown"]],
])("no fact was lost where %s", (_, calls, surfaces = ["html"]) => {
  expect(scored(calls, KEY, surfaces).findings).toEqual([]);
});
