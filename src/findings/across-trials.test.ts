import { expect, test } from "bun:test";
import { docs, evidenceOf, scoreOf, sh } from "../../test/support/made-up-run.ts";

const NAMES = ["index", "orders", "writing", "refunds"];
const CARRIERS = [["writing", "orders"], ["refunds"]];

/** A trial that read `read`, with a status for each outcome. `pages` and `facts` are by a page's name. */
function trial(
  statuses,
  { arm = "html", read = NAMES, pages = {}, facts = {}, observed = "", ...more } = {},
) {
  const named = (name) => ({ path: `/docs/${name}`, source: `${name}.md` });
  const coverage = {
    scenario: "shop",
    outcomes: (more.carriers ?? CARRIERS).map((names, at) => ({
      ...{ id: at + 1, title: "", hard: false, operations: [] },
      pages: names.map((name) => ({ ...named(name), facts: facts[name] ?? [] })),
    })),
    operations: [],
    errors: [],
    pages: NAMES.map((name) => ({
      ...named(name),
      digest: "",
      unlinkedFrom: [],
      requests: [],
      ...pages[name],
    })),
  };
  const check = {
    checks: statuses.map((status, at) => ({ id: at + 1, status, observed })),
    steps: more.steps,
  };
  const calls = read.map((name) => sh(`curl $B/docs/${name}`, "", 0, docs(`/docs/${name}`)));
  const evidence = evidenceOf(calls, { trial: arm, coverage, check });
  return { ...evidence, log: { ...evidence.log, arm, mode: more.mode ?? "html" } };
}
const ranked = (...trials) =>
  scoreOf(...trials).pagesToFix.map(({ source, advice, basis }) => `${advice} ${source} ${basis}`);
const times = (n, make) => Array.from({ length: n }, make);
const FAILS = ["fail", "pass"];
const PASSES = ["pass", "pass"];

test("of two pages that were read, the one that shows the failing request is first, and is quoted", () => {
  const pages = { orders: { requests: ["curl -X DELETE https://x.example/v1/orders/7"] } };
  const failing = (observed) => trial(FAILS, { pages, observed });
  const [first] = scoreOf(failing("It called DELETE /orders/{id}, which it must not.")).pagesToFix;
  expect(first.source).toBe("orders.md");
  expect(first.evidence.join(" ")).toMatch(/-X DELETE .* laid on \/docs\/writing too/);
  expect(ranked(failing("It called DELETE /carts/{id}."))[0]).toBe("rewrite writing.md reading");
});

test("a page that also carried a passing outcome comes after one that did not", () => {
  expect(ranked(trial(FAILS, { carriers: [["writing", "orders"], ["writing"]] }))).toEqual([
    "rewrite orders.md reading",
    "rewrite writing.md reading",
  ]);
});

test("another version does not do better by leaving its outcome undetermined", () => {
  const edited = (status) => trial([status, "pass"], { arm: "fix", pages: { orders: { digest: "new" } } });
  const trials = [...times(5, () => trial(FAILS)), edited("pass"), ...times(4, () => edited("undetermined"))];
  expect(ranked(...trials).join()).not.toContain("contrast");
});

test("a page whose other version passed is ranked alone, but not across modes", () => {
  const edited = (more) => trial(PASSES, { arm: "fix", pages: { orders: { digest: "new" } }, ...more });
  expect(ranked(trial(FAILS), edited())).toEqual(["rewrite orders.md contrast"]);
  expect(scoreOf(trial(FAILS), edited()).pagesToFix[0].settle).toContain("--arms fix,html");
  expect(ranked(trial(FAILS), edited({ mode: "full" }))).toEqual([
    "rewrite writing.md reading",
    "rewrite orders.md reading",
  ]);
});

test("a page that carries nothing joins the suspects if it was read, and replaces them once that is more than chance", () => {
  const edited = () => trial(PASSES, { arm: "fix", pages: { index: { digest: "new" } } });
  expect(ranked(trial(FAILS), edited())).toEqual([
    "rewrite index.md contrast",
    "rewrite writing.md reading",
    "rewrite orders.md reading",
  ]);
  expect(ranked(trial(FAILS, { read: NAMES.slice(1) }), edited())).toHaveLength(2);
  expect(scoreOf(...times(4, () => trial(FAILS)), ...times(4, edited)).pagesToFix).toMatchObject([
    { source: "index.md", settle: null },
  ]);
});

test("a rare failure says how often the same page did its job", () => {
  const [page] = scoreOf(trial(["pass", "fail"]), ...times(9, () => trial(PASSES))).pagesToFix;
  expect(page.evidence).toContain("With this version of the page the outcome failed in 1 of 10 trials.");
});

test("an unlinked page is ranked before one that was merely unread, and only where that surface was on", () => {
  const unlinked = (from) => trial(FAILS, { read: ["index"], pages: { orders: { unlinkedFrom: [from] } } });
  expect(ranked(unlinked("html"))).toEqual(["link orders.md defect"]);
  expect(ranked(unlinked("llms"))).toEqual(["link writing.md reading", "link orders.md reading"]);
});

test("a misstated fact is to be corrected, and an undecided outcome counts only against a defect", () => {
  const facts = { orders: [{ text: "21 days", surfaces: [], instead: "14 days" }] };
  const open = ["undetermined", "undetermined"];
  expect(scoreOf(trial(open, { facts })).pagesToFix).toMatchObject([
    { source: "orders.md", advice: "rewrite", remedy: expect.stringContaining('"14 days" to "21 days"') },
  ]);
  expect([ranked(trial(open)), ranked(trial(PASSES, { facts }))]).toEqual([[], []]);
});

test("each of a page's defects is told", () => {
  const lacking = (text) => ({ facts: { orders: [{ text, surfaces: [] }] } });
  const unlinked = { read: ["index"], pages: { orders: { unlinkedFrom: ["html"] } } };
  const [{ evidence }] = scoreOf(
    trial(FAILS, { ...lacking("A"), ...unlinked }),
    trial(FAILS, lacking("B")),
  ).pagesToFix;
  expect(evidence.join(" ")).toMatch(/lacks "A". No HTML link.*lacks "B"/);
});

test("an app that did not start is laid on no page", () => {
  const steps = (status) => [{ name: "start", status }];
  expect(ranked(trial(["fail", "fail"], { steps: steps("fail") }))).toEqual([]);
  expect(ranked(trial(["fail", "fail"], { steps: steps("pass") }))).toHaveLength(3);
});
