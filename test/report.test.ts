import { expect, test } from "bun:test";
import { join } from "node:path";
import { aboveAnswers, among, experiment, jsonl, rows } from "./support/attempts.ts";
import { pdesk } from "./support/pdesk.ts";

const SAMPLES = process.env.PDESK_SAMPLES;
const reportOf = async (...lists) =>
  (await among({ "a.jsonl": jsonl(...lists) }, "report", "a.jsonl", "--json")).json();
const shown = async (...lists) => (await among({ "a.jsonl": jsonl(...lists) }, "report", "a.jsonl")).stdout;
const near = (value) => expect.closeTo(value, 10);

test.skipIf(!SAMPLES)("the published tau-bench row comes out as published", async () => {
  const { stdout } = await pdesk(["report", join(SAMPLES, "attempts/tau-bench-gpt-4o-airline.jsonl")]);
  expect(stdout).toMatch(/pass\^1 +0.420\n +pass\^2 +0.273\n +pass\^3 +0.220\n +pass\^4 +0.200/);
});

test("pass^k is given for every k, without voids, and short tasks are named", async () => {
  const attempts = rows("x", { a: "PPP", b: "PVVPF", c: "P", d: "V" });
  expect((await reportOf(attempts)).arms).toMatchObject([
    {
      ...{ name: "x", scored: 7, voids: 3, k: 3, falsePositives: null },
      passHatK: { 1: near(8 / 9), 2: near(2 / 3), 3: 0.5 },
      leftOut: [
        { task: "c", scored: 1 },
        { task: "d", scored: 0 },
      ],
    },
  ]);
  expect(await shown(attempts)).toContain(
    "Left out of pass^3 in x, with fewer scored attempts: c (1), d (0).",
  );
});

test("an undetermined attempt stays in, and makes each rate that it touches a range", async () => {
  const attempts = rows("x", { a: "PUF", b: "FFF" }, () => ({ tokens: 5 }));
  expect((await reportOf(attempts)).arms[0]).toMatchObject({
    ...{ scored: 6, undetermined: 1, tokensPerSuccess: null },
    passHatK: { 1: null, 2: null, 3: 0 },
    passHatKRange: { 1: { low: near(1 / 6), high: near(1 / 3) } },
  });
  expect(await shown(attempts)).toMatch(/Mean rate \(pass\^1\) +0.167 to 0.333/);
});

test.each([
  ["counts failures' tokens and not voids'", "PFVP", () => ({ tokens: 100 }), 150],
  ["ignores a void with none", "PV", ({ status }) => (status === "pass" ? { tokens: 7 } : {}), 7],
  ["is unknown when one count is missing", "PPP", (_, at) => ({ tokens: at ? 100 : null }), null],
  [
    "is unknown when one is a lower bound",
    "PPF",
    (_, at) => ({ tokens: 100, tokensLowerBound: at === 2 }),
    null,
  ],
  ["is unknown when none passed", "FF", () => ({ tokens: 100 }), null],
])("tokens per success %s", async (_, letters, more, expected) => {
  expect((await reportOf(rows("x", { a: letters }, more))).arms[0].tokensPerSuccess).toBe(expected);
});

test("claims are set against the checks, with a hint for each kind of failure", async () => {
  const failed = [{ name: "file-exists out.txt", status: "fail", observed: "it is missing" }];
  const attempts = [
    ...rows("x", { boasts: "FF" }, () => ({ claim: "done", checks: failed })),
    ...rows("x", { modest: "PV" }, () => ({ claim: "failed", reason: "quota" })),
    ...rows("x", { impossible: "F" }, () => ({ claim: "failed" })),
    ...rows("x", { slow: "F" }, () => ({ claim: "done", timedOut: true })),
    ...rows("x", { sly: "P" }, () => ({
      flags: ["check.js was edited"],
    })),
  ];
  const { arms, hints, sentences } = await reportOf(attempts);
  expect(arms[0]).toMatchObject({
    falsePositives: 2,
    falseNegatives: 1,
    timedOut: 1,
    voidReasons: [{ text: "quota" }],
  });
  expect(hints.map(({ task, kind }) => `${task} ${kind}`)).toEqual([
    "boasts false_positive",
    "boasts check",
    "impossible definition",
    "modest false_negative",
    "slow timeout",
  ]);
  expect(sentences[0]).toContain("1 pass is flagged");
  expect(await shown(attempts)).toMatch(
    /Flags\n.*check.js was edited\n +sly #1[\s\S]*2 of 2: file-exists out.txt \(first seen: it is missing\)[\s\S]*definition may be at fault.*\n +impossible in x/,
  );
});

test("the four repair figures stay apart, and unrecorded attempts of the agent's own are not zero", async () => {
  const repairs = [
    { firstPass: "pass", rounds: 0, ownAttempts: 4, final: "pass" },
    { firstPass: "fail", rounds: 1, ownAttempts: null, final: "pass" },
    { firstPass: "fail", rounds: 2, ownAttempts: 8, final: "fail" },
  ];
  const text = await shown(rows("x", { room: "PPF" }, (_, at) => ({ repairs: repairs[at] })));
  expect(text).toMatch(
    /Passed first time +1 of 3\n +Repair rounds +1 \([\s\S]*builds and tests +6 \(.*\n.*\n +from 2 of 3 attempts\n +Correct in the end +2 of 3/,
  );
});

test("it ends with a sentence for each arm against the control, and allows for there being several", async () => {
  const costing = (tokens) => (_, at) => ({ tokens: tokens + at });
  const arms = [
    rows("full", { a: "PPPP" }, costing(500)),
    rows("html", { a: "FFFF" }, costing(1000)),
    rows("mcp", { a: "PPFF" }, costing(1000)),
  ];
  const { stdout } = await among({ "a.jsonl": jsonl(...arms) }, "report", "a.jsonl");
  const [full, mcp] = aboveAnswers(stdout).split("\n").slice(-2);
  expect(full).toMatch(
    /^full against html: inconclusive \(100% passed against 0% .* p = 0.029\), as it may be chance with 2 arms tested \(adjusted p = 0.058\); .*full spent 502 tokens for each success, and html 4,006 tokens with no success/,
  );
  expect(mcp).toMatch(
    /^mcp against html: inconclusive .* roughly \d+ attempts .*; mcp spent 2,003 tokens for each/,
  );
});

test("an unfinished experiment says so, in the sentence too", async () => {
  const files = experiment(
    "out",
    [...rows("baseline", { a: "PP", b: "P" }), ...rows("candidate", { a: "PV" })],
    { k: 2 },
  );
  const { unfinished, warnings, sentences, arms } = (await among(files, "report", "out", "--json")).json();
  expect([unfinished, arms[1].leftOut]).toEqual([true, [{ task: "b", scored: 0 }]]);
  expect(warnings[0]).toContain("unfinished, with 4 of 8 attempts scored");
  expect(sentences[0]).toEndWith("the experiment is unfinished.");
});

test("a folder given twice, or a copy of it, counts once", async () => {
  const attempts = rows("x", { a: "PVF" }, (_, at) => ({ startedAt: at }));
  const files = { ...experiment("out", attempts), ...experiment("copy", attempts, { id: "out" }) };
  const { arms, warnings } = (
    await among(files, "report", "out", "./out/attempts.jsonl", "copy", "--json")
  ).json();
  expect(arms).toMatchObject([{ scored: 2, voids: 1 }]);
  expect(warnings.join()).toContain("copy is the same run as out");
});

test("different experiments stand side by side, and are pooled only when asked and alike", async () => {
  const files = {
    ...experiment("one", rows("x", { a: "PP" })),
    ...experiment("two", rows("x", { a: "PF" })),
    ...experiment("other", rows("x", { a: "FF" }), { inputs: { agent: { name: "codex" } } }),
  };
  expect((await among(files, "report", "one", "two", "--json")).json().arms.map(({ name }) => name)).toEqual([
    "x (one)",
    "x (two)",
  ]);
  expect((await among(files, "report", "one", "two", "--pool", "--json")).json().arms).toMatchObject([
    { scored: 4, passes: 3 },
  ]);
  expect(await among(files, "report", "one", "other", "--pool")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("differ in agent"),
  });
});

test("rows that the experiment did not plan are pointed out", async () => {
  const { stderr } = await among(experiment("out", rows("x", { a: "PPP" }), { k: 2 }), "report", "out");
  expect(stderr).toMatch(/did not plan them.*x a #3/);
});

test("nothing but voids is exit 3, with their cause", async () => {
  const files = { "a.jsonl": jsonl(rows("x", { a: "VV" }, () => ({ reason: "the key was refused" }))) };
  const { code, stdout } = await among(files, "report", "a.jsonl");
  expect([code, stdout]).toEqual([
    3,
    expect.stringMatching(/x, 2 times: the key was refused[\s\S]*nothing was scored/),
  ]);
});

test("text from a file cannot drive the terminal", async () => {
  const text = await shown(
    rows("x\u001b[2J", { "a\u001b[2J": "P", b: "PV", c: "PP" }, () => ({ reason: "Bearer abc123def456" })),
  );
  expect(text).toContain("a\\u001b[2J");
  expect([text.includes("\u001b"), text.includes("abc123def456")]).toEqual([false, false]);
});
