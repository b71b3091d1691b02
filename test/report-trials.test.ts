import { beforeAll, expect, test } from "bun:test";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { among, jsonl, review, rows } from "./support/attempts.ts";
import { folder, pdesk, serve } from "./support/pdesk.ts";
import { scenarioExperiment } from "./support/scenario-experiment.ts";

let original;
beforeAll(async () => {
  original = await scenarioExperiment({ html: "FFFP", full: "PPPU" });
});

async function reportAfter(change) {
  const cwd = folder();
  cpSync(original, cwd, { recursive: true });
  change((name) => join(cwd, "out/trials", name));
  return (await pdesk(["report", "out", "--json"], { cwd })).json();
}

test("the six columns, the uptake and the ranked pages come from the trials' own files", async () => {
  const {
    arms: [html, full],
    pagesToFix,
    sentences,
  } = await reportAfter(() => {});
  const [single] = (await pdesk(["score", "out/trials/html-1.log", "--json"], { cwd: original })).json().rows;
  expect(html.columns).toMatchObject({
    tokens: { n: 4, mean: single.tokens.total },
    fetches: { mean: single.docs.fetches },
    deadEnds: { mean: single.docs.deadEnds },
    iterations: { mean: single.iterations },
    docGap: { mean: single.errors.docGap },
    outcomesPassed: { mean: 5.25 },
  });
  expect(full.columns).toMatchObject({
    iterations: null,
    outcomesPassed: { mean: 5.75 },
    outcomesPassedAtBest: { mean: 6 },
  });
  expect(html.outcomes[4]).toMatchObject({ id: 5, hard: true, pass: 1, fail: 3 });
  expect(html.uptake.surfaces).toContainEqual({ surface: "llms", offered: 0, used: 0, triedWhileOff: 4 });
  expect(pagesToFix.find(({ path }) => path === "/docs/webhooks").trials).toEqual([
    "html #1",
    "html #2",
    "html #3",
  ]);
  expect(sentences[0]).toContain(
    "full used an added surface in 1 of 4 attempts (markdown 1, llms 0, openapi 0, mcp 0)",
  );
});

test("where one arm has no transcripts, both are timed by the runner's clock", async () => {
  const { arms } = await reportAfter(() => {});
  expect(arms.map(({ columns }) => columns.agentMs.mean)).toEqual([61_500, 65_500]);
});

test("a later review decides an attempt, either way", async () => {
  const { arms, comparisons, runs, warnings } = await reportAfter((trial) => {
    review(trial("full-4.log"), { 5: "pass" });
    review(trial("html-4.log"), { 2: "fail" });
    review(trial("html-1.log"), { 1: "pass" }, { caveats: "The Wi-Fi dropped." });
  });
  expect(arms).toMatchObject([
    { passes: 0, reviewed: 2 },
    { passes: 4, undetermined: 0, reviewed: 1 },
  ]);
  expect(warnings).toContain("html parts-desk #1: the reviewer notes: The Wi-Fi dropped.");
  expect([comparisons[0].headline, runs[0].judges]).toEqual(["improved", ["pdesk's checks", "Kim"]]);
});

test("a review does not undo a time-out, and one that overrules a ground that is no outcome is pointed out", async () => {
  const { arms, warnings } = await reportAfter((trial) => {
    const file = trial("../attempts.jsonl");
    const [late, unused, ...others] = Bun.JSONL.parse(readFileSync(file, "utf8"));
    const checks = [{ name: "It uses the package", status: "fail", observed: "" }];
    writeFileSync(file, jsonl({ ...late, timedOut: true }, { ...unused, checks }, others));
    for (const log of ["html-1.log", "html-2.log"]) review(trial(log), { 5: "pass" });
  });
  expect(arms[0]).toMatchObject({ passes: 2, reviewed: 1, timedOut: 1 });
  expect(warnings.join()).toMatch(/#2: a review made it a pass.*It uses the package/);
});

test("a trial with no check stays undetermined until every outcome is reviewed", async () => {
  const { arms } = await reportAfter((trial) => {
    rmSync(trial("full-4.trial/checks"), { recursive: true });
    review(trial("full-4.log"), { 1: "pass", 2: "pass" });
  });
  expect(arms[1]).toMatchObject({ passes: 3, undetermined: 1 });
});

test("a missing or damaged trial keeps its row, and is missing from the columns rather than zero", async () => {
  const { arms, warnings } = await reportAfter((trial) => {
    rmSync(trial("html-1.log"));
    writeFileSync(trial("html-2.trial/review.json"), "{");
  });
  expect(arms[0]).toMatchObject({
    scored: 4,
    tokensPerSuccess: null,
    columns: { fetches: { n: 2, missing: 2, min: 5 } },
  });
  expect(warnings.join("\n")).toMatch(
    /html parts-desk #1: its log is missing[\s\S]*#2: .*review.json is damaged/,
  );
});

test.each([
  ["team-room", null],
  ["parts-desk", { mean: 0 }],
])("with no surface on, %s has the fetch figures %j", async (scenario, fetches) => {
  const cwd = folder({ "attempts.jsonl": jsonl(rows("x", { a: "U" }, () => ({ log: "t.log" }))) });
  await (await serve([scenario, "--docs-mode", "none", "--log", "t.log"], { cwd })).stop();
  const { arms } = (await pdesk(["report", ".", "--json"], { cwd })).json();
  expect(arms).toMatchObject([{ columns: { fetches }, undeterminedReasons: [{ attempts: ["t.log"] }] }]);
});

test("a row cannot name a log outside its experiment", async () => {
  const outside = rows("x", { a: "P" }, () => ({ log: join(original, "out/trials/html-1.log") }));
  const { arms, warnings } = (
    await among({ "a.jsonl": jsonl(outside) }, "report", "a.jsonl", "--json")
  ).json();
  expect([arms[0].columns.fetches, warnings[0]]).toEqual([null, expect.stringContaining("outside")]);
});
