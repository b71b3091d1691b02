import { describe, expect, test } from "bun:test";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { comparisonOf } from "../src/score/experiment/comparison.ts";
import { matchupOf, sideOf } from "../src/score/experiment/matchup.ts";
import { aboveAnswers, among, experiment, jsonl, review, rows } from "./support/attempts.ts";
import { folder, pdesk } from "./support/pdesk.ts";
import { scenarioExperiment } from "./support/scenario-experiment.ts";
import { holds } from "./support/seeded.ts";
import { pairsOf } from "./support/tallies.ts";

const CLOSED = { confinement: "bubblewrap", allow: [] };
const SAW = { contamination: ["Read the reference app"] };

/** One task in two arms. `more` gives a row further keys, from its arm and its place there. */
const arms = (html, full, more = () => ({}), name = "full") => [
  ...rows("html", { shop: html }, (_, at) => ({ tokens: 1000, ...more("html", at) })),
  ...rows(name, { shop: full }, (_, at) => ({ tokens: 1000, ...more(name, at) })),
];
const run = (attempts, { name = "out", inputs, k } = {}) =>
  experiment(name, attempts, { k, inputs: { ...CLOSED, ...inputs } });
const compared = async (...given) => (await among(run(...given), "compare", "out", "--json")).json();
const twice = async (attempts) =>
  (
    await among(
      { ...run(attempts), ...run(attempts, { name: "again" }) },
      "compare",
      "out",
      "--repeat",
      "again",
      "--json",
    )
  ).json();
const times = (amount, letters) => letters.repeat(amount);

/** What the report says of an arm with no docs, beside html. */
async function bare(html, none, more, told = { noDocsPrompt: "There are no docs." }) {
  const declared = [
    { name: "html", mode: "html", env: {} },
    { name: "none", mode: "none", env: {}, ...told },
  ];
  const files = run(arms(html, none, more, "none"), { inputs: { arms: declared } });
  return (await among(files, "report", "out", "--json")).json().withoutDocs[0];
}

test("failures with no docs are put in doubt where the agent was never told that there were none", async () => {
  expect((await bare("PPPPP", "FFFFF", undefined, {})).sentence).toContain("may have given up");
  expect((await bare("PPPPP", "FFFFF")).sentence).toEndWith("5 of 5 attempts passed in html.");
});

describe.concurrent("the difference in pass rate", () => {
  test("where it is shown to be small, the sentence says how small", async () => {
    const result = await compared(arms(times(300, "P"), times(300, "P")));
    expect(result).toMatchObject({ headline: "unchanged", toSettle: null, promote: false });
    expect(result.sentence).toContain("-2 to +2 points, p = 1), with no difference larger than 2 points");
  });

  test.each([
    [times(10, "F"), times(10, "F"), "all_failed", "as no attempt passed in either arm;"],
    [times(10, "P"), times(10, "P"), "all_passed", "as every attempt passed in both arms;"],
    [times(30, "P"), times(30, "P"), "all_passed", "though there is no difference larger than 15 points"],
    ["PPPF", "PPUU", "chance", "cannot tell the pass rates apart"],
    ["FFFF", "PPPU", "undetermined", "as a finding would rest on undetermined attempts"],
  ])("%s against %s gets no advice that cannot help", async (html, full, whyInconclusive, words) => {
    const result = await compared(arms(html, full));
    expect(result).toMatchObject({ headline: "inconclusive", whyInconclusive, toSettle: null });
    expect(result.sentence).toContain(words);
    expect(result.sentence).not.toMatch(/review|roughly/);
  });

  test("a review is pending only where a trial can be reviewed and that could settle it", async () => {
    const cwd = await scenarioExperiment({ html: "FFFF", full: "PPPU" });
    const sentence = async () => (await pdesk(["compare", "out", "--json"], { cwd })).json().sentence;
    expect(await sentence()).toContain("pending a review");
    review(join(cwd, "out/trials/html-1.log"), { 5: "pass" });
    expect(await sentence()).toMatch(/^(?!.*review).*1 attempt is undetermined/);
  });

  test("more attempts are advised for a gap that was seen, and not for a tie", async () => {
    expect((await compared(arms(times(5, "PF"), "PPPPPPPPFF"))).sentence).toContain(
      "a true difference of 30 points would take a new run of roughly 45 attempts",
    );
    expect((await compared(arms(times(5, "PF"), times(5, "PF")))).sentence).not.toContain("roughly");
  });

  test.each([
    [50, ["b"]],
    [4, []],
  ])("a mean that stays put does not hide a task that fell in all %i attempts", async (k, fell) => {
    const [all, none] = [times(k, "P"), times(k, "F")];
    const attempts = [...rows("html", { a: none, b: all }), ...rows("full", { a: all, b: none })];
    const { tasksThatFell, sentence } = await compared(attempts);
    expect(tasksThatFell).toEqual(fell);
    expect(sentence.includes("in the mean pass rate; the rate fell by more than chance on b")).toBe(k === 50);
  });

  test("its interval never contradicts the headline, and advice is always for more attempts", () =>
    holds(pairsOf({ tasks: 3, attempts: 12, undetermined: true }), (pairs) => {
      // Random arms seldom differ, so each case is also tried with the base's passes taken away.
      for (const share of [1, 0]) {
        const attempts = pairs.flatMap((pair, task) =>
          Object.entries(pair).flatMap(([arm, { passes, undetermined, scored }]) => {
            const [passed, open] = [passes, undetermined].map((each) =>
              arm === "base" ? share * each : each,
            );
            const letters = times(passed, "P") + times(open, "U") + times(scored - passed - open, "F");
            return rows(arm, { [task]: letters }).map((row) => ({ row, arm, status: row.status }));
          }),
        );
        const made = { path: "", experiment: null, attempts };
        const { headline, significant, rateDifference, toSettle, tasks } = comparisonOf(
          matchupOf(sideOf(made, "base"), sideOf(made, "candidate")),
        );
        const { low, high } = rateDifference.interval;
        if (!significant) expect([headline, low <= 0, high >= 0]).toEqual(["inconclusive", true, true]);
        if (headline === "improved") expect(low).toBeGreaterThan(0);
        if (headline === "regressed") expect(high).toBeLessThan(0);
        const fewest = Math.min(...tasks.flatMap(({ base, candidate }) => [base.scored, candidate.scored]));
        if (toSettle) expect(toSettle.attemptsPerTask).toBeGreaterThan(fewest);
      }
    }));
});

describe.concurrent("cost", () => {
  const runaway = (arm, at) => ({ tokens: arm === "html" ? 10_000 : at < 2 ? 233_000 : 3000 });

  test("leads with what a success cost, though the typical attempt was cheaper", async () => {
    const { sentence } = await compared(arms(times(20, "P"), times(20, "P"), runaway));
    expect(sentence).toContain(
      "full spent 26,000 tokens for each success, and html 10,000 tokens for each success (+160%, which may be chance), though a typical attempt in full took 54% fewer",
    );
  });

  test("counts runaway attempts that were cut off", async () => {
    const cutOff = (arm, at) => ({ ...runaway(arm, at), tokensLowerBound: arm === "full" && at < 2 });
    const { sentence, tokens } = await compared(arms(times(20, "P"), `FF${times(18, "P")}`, cutOff));
    expect(sentence).toEndWith(
      "full spent at least 28,888 tokens for each success, and html 10,000 tokens for each success.",
    );
    expect(tokens).toMatchObject({ missing: 2, estimate: { low: expect.closeTo(0.46, 2) } });
  });

  test("a steady saving is said to be more than chance", async () => {
    const cheaper = (arm, at) => ({ tokens: (arm === "html" ? 2000 : 1000) + at });
    expect((await compared(arms(times(10, "P"), times(10, "P"), cheaper))).sentence).toContain(
      "(-50%, p < 0.001)",
    );
  });
});

test("attempts that were never checked do not make outcomes differ by being left out", async () => {
  const checks = (...statuses) => ({
    checks: statuses.map((status) => ({ name: "", status, observed: "" })),
  });
  const checked = (arm, at) => (arm === "full" && at % 2 ? {} : checks("pass", at % 2 ? "fail" : "pass"));
  const { outcomesPassed } = await compared(arms(times(20, "PF"), times(20, "PU"), checked));
  expect(outcomesPassed).toMatchObject({
    significant: false,
    missing: 20,
    estimate: { low: expect.closeTo(-0.5), high: expect.closeTo(0.5) },
  });
});

test.each([
  ["stopped early", "PP", "FF", [], 3],
  ["stopped early, with a regression already shown", "PPPPP", "FFFFF", [], 1],
  ["stopped early, where promotion is required", "PP", "PP", ["--require-promotion"], 1],
])("compare on a run that %s is never exit 0", async (_, html, full, flags, exit) => {
  const { code, json } = await among(run(arms(html, full), { k: 10 }), "compare", "out", "--json", ...flags);
  expect([code, json()]).toMatchObject([exit, { unfinished: true, toSettle: null, rerun: [] }]);
});

describe.concurrent("voids", () => {
  test("a finding that needs them left out is no finding", async () => {
    const result = await twice(arms(times(10, "PF"), times(12, "VP") + times(8, "P")));
    expect(result).toMatchObject({ headline: "inconclusive", whyInconclusive: "voids", promote: false });
    expect([result.significant, result.rateDifference.interval.low < 0]).toEqual([false, true]);
    expect(result.sentence).toContain("full had 24 voids and html had 0");
  });

  test.each([
    ["", "V", false],
    ["V", "", false],
    ["V", "V", true],
  ])("%j against %j beside a clear gain: promoted is %p", async (inHtml, inFull, promote) => {
    const result = await twice(arms(`${inHtml}P${times(9, "F")}`, inFull + times(10, "P")));
    expect(result).toMatchObject({ headline: "improved", promote });
    expect(result.sentence).toMatch(/full had \d voids? and html had \d/);
  });

  test("they do not make a success look cheaper", async () => {
    const cheaper = (arm, at) => ({ tokens: (arm === "html" ? 1100 : 1000) + at });
    const pValue = async (html, full) => (await compared(arms(html, full, cheaper))).cost.pValue;
    expect(await pValue(times(10, "P"), times(10, "P"))).toBeLessThan(0.001);
    expect(await pValue(`VV${times(10, "P")}`, times(10, "P"))).toBeLessThan(0.001);
    expect(await pValue(times(10, "P"), `VV${times(10, "P")}`)).toBeGreaterThan(0.05);
  });

  test("they do not make a task look as easy with no docs as with them", async () => {
    expect(await bare("PPPPP", "VVVPPPPP")).toMatchObject({
      testsDocs: "partly",
      sentence: expect.stringContaining("none had 3 voids and html had 0"),
    });
    expect(await bare("VPPPPP", "VPPPPP")).toMatchObject({ testsDocs: "no" });
  });

  test("an arm alone names them too", async () => {
    const { sentences } = (
      await among(run(rows("html", { shop: "PVVPVPP" })), "report", "out", "--json")
    ).json();
    expect(sentences[0]).toEndWith("3 more attempts were void, and not scored.");
  });
});

describe.concurrent("a contaminated attempt", () => {
  test("supports no verdict and no promotion, and is not dropped", async () => {
    const result = await twice(
      arms(times(8, "F"), times(8, "P"), (arm, at) => (arm === "full" && at < 7 ? SAW : {})),
    );
    expect(result).toMatchObject({
      ...{ headline: "inconclusive", whyInconclusive: "contamination", promote: false },
      meanRate: { candidate: { low: 1 / 8, high: 1 } },
    });
    expect(result.sentence).not.toContain("review");
  });

  test.each(["PPP", "FFF"])("with no docs, %s says nothing of whether the task tests them", async (none) => {
    expect(await bare("PPP", none, (arm) => (arm === "none" ? SAW : {}))).toMatchObject({
      testsDocs: "unknown",
      sentence: expect.stringContaining("3 contaminated"),
    });
  });

  test("blames no page and passes no outcome, even once it is reviewed", async () => {
    const cwd = await scenarioExperiment({ html: "FFFP", full: "PPPP" });
    const report = async () => (await pdesk(["report", "out", "--json"], { cwd })).json();
    const score = async () => (await pdesk(["score", "out/trials/html-2.log", "--json"], { cwd })).json();
    expect((await report()).pagesToFix).not.toEqual([]);
    expect((await score()).pagesToFix).not.toEqual([]);
    const file = join(cwd, "out/attempts.jsonl");
    const attempts = Bun.JSONL.parse(readFileSync(file, "utf8"));
    writeFileSync(file, jsonl(attempts.map((row) => (row.arm === "html" ? { ...row, ...SAW } : row))));
    review(join(cwd, "out/trials/html-1.log"), { 5: "pass" });
    const { pagesToFix, trialsWithDocs, arms: found } = await report();
    expect([pagesToFix, trialsWithDocs]).toEqual([[], 4]);
    expect(await score()).toMatchObject({
      pagesToFix: [],
      warnings: expect.arrayContaining([expect.stringContaining("is contaminated")]),
    });
    expect(found[0]).toMatchObject({ passes: 0, undetermined: 4, contaminated: { pass: 2, fail: 2 } });
    expect(found[0].outcomes.map(({ undetermined }) => undetermined)).toEqual([4, 4, 4, 4, 4, 4]);
  });
});

test("score blames no page for a trial that Harbor's verifier found contaminated", async () => {
  const cwd = await scenarioExperiment({ html: "F", full: "P" });
  const graded = folder();
  for (const ending of ["log", "trial"])
    cpSync(join(cwd, `out/trials/html-1.${ending}`), join(graded, `trial.${ending}`), { recursive: true });
  const blames = async (contamination) => {
    const grade = { format: 1, status: "fail", checks: [], flags: [], contamination };
    writeFileSync(join(graded, "grade.json"), JSON.stringify(grade));
    return (await pdesk(["score", "trial.log", "--json"], { cwd: graded })).json().pagesToFix.length > 0;
  };
  expect([await blames([]), await blames(SAW.contamination)]).toEqual([true, false]);
});

describe.concurrent("what the trials could reach", () => {
  test.each([
    [{ confinement: "none", allow: undefined }, "; the run was unconfined."],
    [{ allow: undefined }, "; the attempts could reach the whole network."],
    [{ sharedUpstream: true }, "later ones could see earlier ones' records."],
    [{ confinement: "seatbelt" }, "tokens for each success."],
  ])("%j stands beside the verdict, pooled or not", async (inputs, ending) => {
    const files = {
      ...run(arms("PF", "PF"), { inputs }),
      ...run(arms("FP", "FP"), { name: "more", inputs }),
    };
    for (const words of ["compare out", "report out", "report out more --pool"])
      expect(aboveAnswers((await among(files, ...words.split(" "))).stdout)).toEndWith(ending);
  });

  test.each(["report", "compare"])("%s lists what was opened and what was refused", async (command) => {
    const attempts = arms("PF", "PF", (arm) =>
      arm === "html" ? { refusedHosts: ["docs.acme.example"] } : {},
    );
    const cwd = folder(run(attempts, { inputs: { allow: ["cdn.acme.example:443"] } }));
    const { stdout } = await pdesk([command, "out", "--html", "page.html"], { cwd });
    for (const text of [stdout, readFileSync(join(cwd, "page.html"), "utf8")]) {
      expect(text).toContain("--allow opened cdn.acme.example:443");
      expect(text).toMatch(/refused: docs.acme.example \(2 attempts\)\. .*--allow HOST/);
      expect(text).not.toMatch(/contaminat/i);
    }
  });

  test.each([
    [["b.example", "a.example"], 0],
    [["a.example"], 2],
    [undefined, 2],
  ])("a repeat that opened %j is exit %i", async (allow, exit) => {
    const files = {
      ...run(arms("PF", "PF"), { inputs: { allow: ["a.example", "b.example"] } }),
      ...run(arms("FP", "FP"), { name: "again", inputs: { allow } }),
    };
    const { code, stderr } = await among(files, "compare", "out", "--repeat", "again");
    expect([code, stderr.includes("--allow")]).toEqual([exit, exit === 2]);
  });
});
