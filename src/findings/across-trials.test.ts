import { expect, test } from "bun:test";
import { docs, evidenceOf, scoreOf, sh } from "../../test/support/made-up-run.ts";
import { findingsAcross } from "./across-trials.ts";
import { scoreAndBlame } from "./score-trials.ts";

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

test("pages that were read before a failure are no finding", () => {
  expect(ranked(trial(FAILS))).toEqual([]);
});

test("another version does not do better by leaving its outcome undetermined", () => {
  const edited = (status) => trial([status, "pass"], { arm: "fix", pages: { orders: { digest: "new" } } });
  const trials = [...times(5, () => trial(FAILS)), edited("pass"), ...times(4, () => edited("undetermined"))];
  expect(ranked(...trials).join()).not.toContain("contrast");
});

test("a page whose other version passed is ranked alone, but not across modes", () => {
  const edited = (more) => trial(PASSES, { arm: "fix", pages: { orders: { digest: "new" } }, ...more });
  expect(ranked(trial(FAILS), edited())).toEqual(["rewrite orders.md contrast"]);
  expect(ranked(trial(FAILS), edited({ mode: "full" }))).toEqual([]);
});

test("a version is not set against one that another agent was given", () => {
  const edited = trial(PASSES, { arm: "fix", pages: { orders: { digest: "new" } } });
  const foundWith = (...agents) =>
    findingsAcross(
      [trial(FAILS), edited].map((each, at) => ({ ...scoreAndBlame(each), builtBy: agents[at] })),
    );
  expect([foundWith("claude", "claude").length, foundWith("claude", "codex").length]).toEqual([1, 0]);
});

test("the finding stands on the line that the better version has changed", () => {
  const texts = (days) => [
    { source: "orders.md", pages: ["/docs/orders"], text: `# Orders\n\nIt lasts ${days} days.` },
  ];
  const better = trial(PASSES, { arm: "fix", pages: { orders: { digest: "new" } } });
  expect(
    scoreOf({ ...trial(FAILS), docs: { texts: texts(14) } }, { ...better, docs: { texts: texts(21) } })
      .findings,
  ).toMatchObject([
    {
      ...{ line: 3, status: "lead", instead: "It lasts 21 days." },
      evidence: [
        {
          by: "rerun",
          text: expect.stringContaining("failed in 1 of 1 attempt, and with that of fix in 0 of 1"),
        },
      ],
    },
  ]);
});

test("a page that carries nothing is a lead if it was read, and is confirmed once that is more than chance", () => {
  const edited = () => trial(PASSES, { arm: "fix", pages: { index: { digest: "new" } } });
  const statuses = (...trials) =>
    scoreOf(...trials).findings.map(({ source, status }) => `${source} ${status}`);
  expect(statuses(trial(FAILS), edited())).toEqual(["index.md lead"]);
  expect(statuses(trial(FAILS, { read: NAMES.slice(1) }), edited())).toEqual([]);
  expect(statuses(...times(4, () => trial(FAILS)), ...times(4, edited))).toEqual(["index.md confirmed"]);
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
  expect([ranked(trial(open)), ranked(trial(PASSES, { facts }))]).toEqual([[], ["rewrite orders.md defect"]]);
});

test("each of a page's defects is told", () => {
  const lacking = (text) => ({ facts: { orders: [{ text, surfaces: [] }] } });
  const unlinked = { read: ["index"], pages: { orders: { unlinkedFrom: ["html"] } } };
  const { findings } = scoreOf(trial(FAILS, { ...lacking("A"), ...unlinked }), trial(FAILS, lacking("B")));
  expect(findings.map(({ kind, instead }) => [kind, instead])).toEqual([
    ["missing", "A"],
    ["unreachable", null],
    ["missing", "B"],
  ]);
});

test("an app that did not start, or was never built, is laid on no page", () => {
  const unread = (statuses, status) =>
    trial(statuses, { read: ["index"], steps: [{ name: "start", status }] });
  expect(ranked(unread(["fail", "fail"], "fail"))).toEqual([]);
  expect(ranked(unread(["fail", "fail"], "pass"))).toEqual([]);
  expect(ranked(unread(FAILS, "pass"))).toHaveLength(2);
});
