import { expect, test } from "bun:test";
import { aboveAnswers, among, experiment, jsonl, rows } from "./support/attempts.ts";

const costing = (tokens) => () => ({ tokens });
const arms = (base, candidate, [baseTokens, candidateTokens] = [100, 100]) => [
  ...rows("baseline", base, costing(baseTokens)),
  ...rows("candidate", candidate, costing(candidateTokens)),
];
const compare = async (files, ...args) => (await among(files, "compare", ...args, "--json")).json();
const ofOne = (attempts) => compare(experiment("out", attempts), "out");
const ofTwo = (first, repeat) =>
  compare({ ...experiment("out", first), ...experiment("again", repeat) }, "out", "--repeat", "again");

const [WEAK, STRONG] = [
  { a: "PFF", b: "PFF" },
  { a: "PPP", b: "PPP" },
];

test("a verdict that chance explains is inconclusive, with the word below it and what would settle it", async () => {
  const { code, stdout } = await among(
    experiment("out", arms({ a: "PPP", "b c": "PPP" }, { a: "PPP", "b c": "PPF" })),
    "compare",
    "out",
  );
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /^candidate against baseline: inconclusive, as .*\n.*: -17 points.*\n.*p = 1, not significant\n.*: regressed; reliability fell on b c\n[\s\S]*new run of roughly \d+ attempts/,
  );
  expect(stdout).toContain(
    "pdesk run --corpus 'my tasks.json' --agent cmd:./agent --only 'b c' --out out-rerun",
  );
});

test.each(["report", "compare"])(
  "%s --markdown has the verdict before the tables, and has the warnings",
  async (name) => {
    const attempts = [...rows("old", { a: "PPPP", lone: "P" }), ...rows("<b>@new", { a: "FFFF" })];
    const show = (...flags) => among({ "a.jsonl": jsonl(attempts) }, name, "a.jsonl", ...flags);
    const [terminal, markdown] = [await show(), await show("--markdown")];
    expect(markdown.code).toBe(terminal.code);
    const html = Bun.markdown.html(markdown.stdout);
    expect(html).not.toMatch(/<b>|@new/);
    const text = html.replaceAll("\u200b", "").split("<h2>The statistics</h2>\n").at(-1);
    const lines = aboveAnswers(terminal.stdout).split("\n").map(Bun.escapeHTML);
    expect(text).toStartWith(`<p>${lines.at(-1)}</p>`);
    const titles = lines.slice(0, -1).filter((line) => /^\S/.test(line));
    expect(text.match(/(?<=<h2>).*(?=<\/h2>)/g)).toEqual([...titles, "Warnings"]);
    expect(text.split("<h2>Warnings")[1]).toContain("lone");
    expect((await show("--markdown", "--json")).code).toBe(2);
  },
);

test("a significant regression is exit 1", async () => {
  const { code, json } = await among(
    experiment("out", arms({ a: "PPPP" }, { a: "FFFF" })),
    "compare",
    "out",
    "--json",
  );
  expect([code, json()]).toMatchObject([
    1,
    {
      ...{
        format: 1,
        verdict: "regressed",
        headline: "regressed",
        lostReliability: ["a"],
        significant: true,
        promote: false,
      },
      pValue: expect.closeTo(2 / 70, 12),
      tokensPerSuccess: { base: 100, candidate: null },
    },
  ]);
});

test("one run is never promoted, and two that are significant only together are", async () => {
  const first = await ofOne(arms(WEAK, STRONG));
  expect(first).toMatchObject({
    verdict: "improved",
    pValue: expect.closeTo(2 * 0.2 ** 2, 12),
    promote: false,
  });
  expect(first.reasons).toEqual([
    expect.stringContaining("not significant"),
    expect.stringContaining("no repeat"),
  ]);
  expect(await ofTwo(arms(WEAK, STRONG), arms(WEAK, STRONG))).toMatchObject({
    headline: "improved",
    pValue: expect.closeTo(2 * 0.2 ** 4, 12),
    promote: true,
  });
});

test.each([
  ["cost up by exactly 20%", arms(WEAK, STRONG, [100, 360]), []],
  [
    "cost up by a little more",
    arms(WEAK, STRONG, [10000, 36001]),
    ["Repeat: Tokens per success rose by 20.1%"],
  ],
  [
    "no tokens",
    arms(WEAK, STRONG, [100, null]),
    ["Repeat: Tokens per success is not known for the candidate"],
  ],
  [
    "a task that fell",
    arms({ a: "FFF", b: "PPP" }, { a: "PPP", b: "PPF" }),
    ["Repeat: At face value the verdict is mixed", "Repeat: At face value reliability was lost on b"],
  ],
  ["only some of the tasks", arms({ a: "PFF" }, { a: "PPP" }), ["Repeat: It leaves out b"]],
  ["an arm that stopped early", arms(WEAK, { a: "PPP", b: "PP" }), ["again is unfinished"]],
])("a repeat with %s", async (_, repeat, reasons) => {
  const result = await ofTwo(arms(WEAK, STRONG), repeat);
  expect(result.promote).toBe(reasons.length === 0);
  if (!result.promote)
    expect(result.reasons).toEqual(reasons.map((reason) => expect.stringContaining(reason)));
});

test("a rerun of some tasks, given as a repeat, gets a warning that it biases the p-value", async () => {
  const { warnings } = await ofTwo(arms(STRONG, WEAK), arms({ a: "PPP" }, { a: "PFF" }));
  expect(warnings).toEqual([expect.stringContaining("compare again alone")]);
});

test("runs that disagree are inconclusive, however small the p-value", async () => {
  const result = await ofTwo(
    arms(WEAK, STRONG),
    arms({ a: "P".repeat(20), b: "P".repeat(20) }, { a: "F".repeat(20), b: "F".repeat(20) }),
  );
  expect(result).toMatchObject({
    verdict: "improved",
    significant: true,
    favours: "base",
    headline: "inconclusive",
  });
  expect(result.sentence).toContain("the runs disagree");
});

test("no verdict depends on how undetermined attempts fall", async () => {
  const open = await ofOne(arms({ a: "PPPF" }, { a: "PPUU" }));
  expect(open).toMatchObject({
    ...{
      verdict: null,
      verdictRange: { worst: "regressed", best: "improved" },
      headline: "inconclusive",
      pValue: 1,
    },
    ...{ lostReliability: [], mayHaveLostReliability: ["a"], toSettle: null },
  });
  expect(open.sentence).toContain("2 attempts are undetermined");
  expect(await ofOne(arms({ a: "FFFF" }, { a: "PPPU" }))).toMatchObject({
    verdict: "improved",
    significant: false,
    pValueRange: { low: expect.closeTo(2 / 70, 12) },
  });
  expect(await ofOne(arms({ a: "FFFFFFFF" }, { a: "PPPPPPPU" }))).toMatchObject({ headline: "improved" });
});

test("a task that only one arm has is left out and named, and so is a short one from pass^k", async () => {
  const files = {
    "a.jsonl": jsonl(
      arms({ a: "PPP", b: "PFF", c: "PPP", hard: "FFF" }, { a: "PPP", b: "PFF", c: "P", easy: "PPP" }),
    ),
  };
  const result = await compare(files, "a.jsonl");
  expect(result).toMatchObject({
    verdict: "unchanged",
    k: 3,
    leftOut: ["c"],
    onlyIn: { base: ["hard"], candidate: ["easy"] },
  });
  expect(result.passHatK).toEqual({ base: { low: 0.5, high: 0.5 }, candidate: { low: 0.5, high: 0.5 } });
  expect(result.warnings.join()).toMatch(
    /Only baseline .* hard.*Only candidate .* easy.*unequal attempts at c/,
  );
});

test("cost and outcomes can differ while the pass rate does not", async () => {
  const attempt =
    (scale, passed) =>
    ({ task }, at) => ({
      tokens: scale * (task === "a" ? 100 : 9000) + at,
      checks: [0, 1, 2, 3, 4].map((id) => ({
        name: `${id}`,
        status: id < passed + (at % 2) ? "pass" : "fail",
        observed: "",
      })),
    });
  const tasks = { a: "FFFF", b: "FFFF" };
  const { significant, tokens, outcomesPassed } = await ofOne([
    ...rows("baseline", tasks, attempt(20, 1)),
    ...rows("candidate", tasks, attempt(10, 3)),
  ]);
  expect([significant, tokens.significant, outcomesPassed.significant]).toEqual([false, true, true]);
  expect([tokens.estimate.low, outcomesPassed.estimate.low]).toEqual([
    expect.closeTo(0.5, 2),
    expect.closeTo(2, 10),
  ]);
  expect(tokens.interval.low < 0.5003 && tokens.interval.high > 0.5003).toBe(true);
});

const plain = (tasks, seed) => jsonl(rows(undefined, tasks, (_, at) => ({ tokens: seed + at })));
const FILES = {
  "b.jsonl": plain(WEAK, 100),
  "c.jsonl": plain(STRONG, 110),
  "b2.jsonl": plain(WEAK, 120),
  "c2.jsonl": plain(STRONG, 130),
};

test.each([
  "b.jsonl c.jsonl --repeat b2.jsonl c2.jsonl",
  "b.jsonl c.jsonl --repeat b2.jsonl --repeat c2.jsonl",
  "--repeat b2.jsonl --repeat c2.jsonl b.jsonl c.jsonl",
])("compare %s", async (words) => {
  const { code, json } = await among(FILES, "compare", ...words.split(" "), "--json", "--require-promotion");
  expect([code, json()]).toMatchObject([0, { base: "b", candidate: "c", promote: true }]);
});

test("--require-promotion is exit 1 without it", async () => {
  expect((await among(FILES, "compare", "b.jsonl", "c.jsonl", "--require-promotion")).code).toBe(1);
});

const THREE = [...rows("html", WEAK), ...rows("full", STRONG), ...rows("mcp", WEAK)];
const MANY = {
  ...FILES,
  ...{
    "b-copy.jsonl": FILES["b.jsonl"],
    "z.jsonl": plain({ z: "P" }, 1),
    "void.jsonl": plain({ a: "VV" }, 1),
  },
  ...experiment("out", arms(WEAK, STRONG)),
  ...experiment("copy", arms(WEAK, STRONG), { id: "out" }),
  ...experiment("other", arms(WEAK, STRONG), { inputs: { digests: { corpus: "changed" } } }),
  ...experiment("three", THREE),
};

test("arms are chosen by name", async () => {
  const result = await compare(MANY, "three", "--base", "full", "--candidate", "mcp");
  expect([result.verdict, result.warnings[0]]).toEqual(["regressed", expect.stringContaining("3 arms")]);
  expect(await compare(MANY, "out", "--candidate", "baseline")).toMatchObject({
    base: "candidate",
    verdict: "regressed",
  });
});

test.each([
  ["out --repeat ./out/", 2, "is the same run"],
  ["out --repeat copy", 2, "is the same run"],
  ["b.jsonl c.jsonl --repeat b-copy.jsonl c2.jsonl", 2, "is the same run"],
  ["b.jsonl c.jsonl --repeat b2.jsonl c2.jsonl b2.jsonl c2.jsonl", 2, "is the same run"],
  ["b.jsonl c.jsonl --repeat c.jsonl b.jsonl", 2, "Give the base's repeat first"],
  ["out --repeat other", 2, "differ in files (corpus)"],
  ["b.jsonl c.jsonl --repeat b2.jsonl", 2, "needs two paths"],
  ["b.jsonl ./b.jsonl", 2, "are both b"],
  ["b.jsonl", 2, "only one arm"],
  ["three", 2, "Pass --candidate with one of full, mcp"],
  ["out --base nope", 2, 'no arm "nope"'],
  ["b.jsonl z.jsonl", 2, "share no task"],
  ["b.jsonl void.jsonl", 3, "only 2 voids"],
])("compare %s is refused", async (words, code, message) => {
  expect(await among(MANY, "compare", ...words.split(" "))).toMatchObject({
    code,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});
