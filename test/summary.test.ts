import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { readReport } from "../src/cli/show-report.ts";
import { scoreEvidence } from "../src/findings/score-trials.ts";
import { runOfTrials } from "../src/score/experiment/by-hand.ts";
import { comparisonsIn, reportOn } from "../src/score/experiment/report.ts";
import { summaryOf } from "../src/show/experiment/summary.ts";
import { among, experiment, jsonl, rows } from "./support/attempts.ts";
import { docs, evidenceOf, sh } from "./support/made-up-run.ts";
import { folder } from "./support/pdesk.ts";

const MODES = { html: "html", full: "full", none: "none", mcp: "html+mcp", llms: "html+llms" };
const declared = (name) => {
  const [row, label] = name.split("@");
  const grid = label && {
    gridRow: row,
    control: `html@${label}`,
    agent: { label, about: { label }, env: {} },
  };
  return { name, mode: MODES[row] ?? "html", env: {}, ...grid };
};

/** An experiment on docs. Each arm has a letter an attempt, or those by task. `more` gives a row further keys. */
function run(arms, { more = () => ({}), name = "out", k, inputs } = {}) {
  const attempts = Object.entries(arms).flatMap(([arm, tasks]) =>
    rows(arm, typeof tasks === "string" ? { shop: tasks } : tasks, more),
  );
  const closed = { kind: "scenario", confinement: "bubblewrap", allow: [] };
  return experiment(name, attempts, {
    k,
    inputs: { ...closed, arms: Object.keys(arms).map(declared), ...inputs },
  });
}

function reportOf(files, paths = ["out"]) {
  const root = folder(files);
  return readReport(paths.map((path) => join(root, path)));
}

const named = (report) => {
  const [can, fix, better, cost] = summaryOf(report).map(({ answer }) => answer);
  return { can, fix, better, cost };
};
const answers = async (...given) => named(await reportOf(run(...given)));
const failing = (name) => (row) =>
  row.status === "fail" ? { checks: [{ name, status: "fail", observed: "" }] } : {};
const finding = (status, more) => ({
  ...{ status, kind: "wrong", source: "guides/paging.md", page: "/docs/paging", line: 16 },
  ...{ wrong: "sinceId", instead: "idAbove", trials: ["html #1"], onlyRead: [], evidence: [], ...more },
});
const TEN = "P".repeat(10);

describe("can agents do it", () => {
  test.each([
    [{ html: TEN }, {}, "Yes: all 10 attempts passed."],
    [{ html: "PP" }, {}, "Yes: both attempts passed. That is too few to say how reliably."],
    [{ html: "PPPF" }, {}, "Yes, but not always: 3 of 4 attempts passed."],
    [
      { html: "PPF", none: "PFF" },
      {},
      "Yes, but not always: 2 of 3 attempts with docs passed. Without docs, 1 of 3 passed.",
    ],
    [{ none: "PF" }, {}, "Sometimes: 1 of 2 attempts without docs passed."],
    [{ html: "UU" }, {}, "Not known yet. 2 attempts need a person's judgement."],
    [
      { html: "PP" },
      { more: () => ({ contamination: ["Read it"] }) },
      "Not known yet. 2 attempts may have seen the answers.",
    ],
    [
      { html: "FF" },
      { more: failing("Places the order") },
      'Not in this run: both attempts failed. Each first went wrong at "Places the order".',
    ],
    [
      { html: "FF" },
      { more: failing("There is an app") },
      "Not in this run: both attempts failed. The agent left no app to check.",
    ],
    [
      { html: "PF" },
      { k: 5, inputs: { confinement: "none" } },
      "Sometimes: 1 of 2 attempts passed. Take care: agents could reach the whole machine and the run is unfinished.",
    ],
    [
      { "html@a": "PP", "html@b": "FF" },
      {},
      "Sometimes: 2 of 4 attempts passed. With a, 2 of 2 passed; with b, 0 of 2 passed.",
    ],
  ])("%j %j", async (arms, options, expected) => {
    expect((await answers(arms, options)).can).toBe(expected);
  });

  test("voids are no failures, and their cause is what to fix", async () => {
    const { can, fix } = await answers(
      { html: "VV" },
      { more: (_, at) => ({ reason: "The key was refused.", startedAt: at }) },
    );
    expect(can).toStartWith("Not known: no attempt gave a result. 2 attempts hit an outside fault");
    expect(fix).toBe('First mend what stopped the attempts: "The key was refused".');
  });

  test("a trial made by hand that nobody has checked is no failure", () => {
    const { trials } = scoreEvidence([evidenceOf([sh("curl", "", 0, docs("/docs"))])]);
    const { can } = named({ ...reportOn([runOfTrials(trials)]), findings: [] });
    expect(can).toBe("Not known yet. 1 attempt has not been checked.");
  });

  test("of several runs it answers for the latest, wherever that is named", async () => {
    const files = { ...run({ html: "FF" }, { name: "old" }), ...run({ html: TEN }, { name: "new" }) };
    files["new/experiment.json"] = files["new/experiment.json"].replace("1780000000000", "1790000000000");
    const { can } = named(await reportOf(files, ["new", "old"]));
    expect(can).toEndWith("the latest of 2 runs. Yes: all 10 attempts passed.");
  });
});

test("a lead is not told as a confirmed fault", async () => {
  const report = await reportOf(run({ html: "P" }));
  const fix = (...findings) => named({ ...report, findings }).fix;
  expect(fix(finding("lead"))).toBe(
    'No fault is confirmed. Look at guides/paging.md, line 16, where "sinceId" may be wrong.',
  );
  expect(fix(finding("confirmed", { patch: { proven: true } }), finding("lead"))).toBe(
    'Write "idAbove" in place of "sinceId" in guides/paging.md, line 16. A proven patch is ready. 1 other is only suspected.',
  );
});

test("a fault on a page that attempts only read is not said to have come up", async () => {
  const findings = [finding("confirmed", { trials: [], onlyRead: ["html #1", "html #2"] })];
  const { fix } = named({ ...(await reportOf(run({ html: "PP" }))), findings });
  expect(fix).toEndWith("line 16. No attempt was seen to run into it.");
});

test("one mistake on several lines is one fault, unless the remedies differ", async () => {
  const report = await reportOf(run({ html: "P" }));
  const fix = (more) =>
    named({ ...report, findings: [finding("confirmed"), finding("confirmed", more)] }).fix;
  expect(fix({ line: 9 })).toBe('Write "idAbove" in place of "sinceId" in guides/paging.md, lines 9 and 16.');
  expect(fix({ source: "faq.md", page: "/docs/faq" })).toEndWith("line 16, and 1 more place.");
  expect(fix({ line: 9, instead: "after" })).toEndWith("line 16. 1 more fault is confirmed.");
});

test("a grid's answer names the arm and then the agent's script, and a near thing is no tie", async () => {
  const arms = {
    "html@cmd-1": "FFFFFF",
    "full@cmd-1": "PPPPPP",
    "html@cmd-2": "PPPPFF",
    "full@cmd-2": "PPPPPP",
  };
  const scripted = Object.keys(arms).map((name) => {
    const arm = declared(name);
    arm.agent.about = { scripts: { [name.endsWith("1") ? "alpha.sh" : "beta.sh"]: "digest" } };
    return arm;
  });
  const { better } = await answers(arms, { inputs: { arms: scripted } });
  expect(better).toStartWith("With alpha.sh as the agent: full is better than html: ");
  expect(better).toContain("With beta.sh, it is too close to tell.");
  expect(better).not.toContain("cmd");
});

test("only an agent that left no app within seconds is said not to have started", async () => {
  const after = (agentMs) =>
    answers({ html: "FF" }, { more: (row) => ({ ...failing("There is an app")(row), agentMs }) });
  expect((await after(600)).can).toContain("seems never to have started");
  expect((await after(600)).fix).toStartWith("Read what the agent printed");
  expect((await after(60_000)).can).toEndWith("The agent left no app to check.");
});

test("fewer dead ends are not told as a saving, and the time is the same only where it is close", async () => {
  const told = async (full) => {
    const more = ({ arm, attempt }) => ({ agentMs: attempt === 1 && arm === "full" ? full : 60_000 });
    const report = await reportOf(run({ html: "PPPPP", full: "PPPPP" }, { more }));
    comparisonsIn(report)[0].deadEnds = { estimate: { low: -8, high: -8 }, pValue: 0.008, n: 10, missing: 0 };
    return named(report).better;
  };
  expect(await told(61_000)).toMatch(
    /^Both always passed, in about the same time\. But the arm full had 8 fewer dead ends.*404/,
  );
  expect(await told(600_000)).toStartWith("Both always passed, and the gap in time may be chance.");
});

describe("which arm is better", () => {
  const taking = (ms) => ({ more: ({ arm, attempt }) => ({ agentMs: 1000 * (ms[arm] + attempt) }) });
  test.each([
    [
      { html: "PPFFFFFFFF", full: TEN },
      {},
      /^full is better than html: it passed 10 of 10 attempts against 2 of 10, a gap too large to be chance\. .*html offers the web pages alone; full offers/,
    ],
    [{ html: TEN, full: "PPFFFFFFFF" }, {}, /^html is better than full: it passed 10 of 10/],
    [
      { html: "PPFFF", full: "PPPPF" },
      {},
      /^Not known: full passed 4 of 5 attempts and html 2 of 5, which may be chance\. About 2\d attempts per arm would tell\./,
    ],
    [{ html: "FFFF", full: "PPPP", mcp: "PPFF" }, {}, /^Not known: full .* chance among so many arms\./],
    [{ html: "PF", full: "FP", none: "FF" }, {}, /^Too close to tell: full and html both/],
    [{ html: "FF", full: "FF" }, {}, /^Neither: no attempt passed/],
    [{ html: "PP" }, {}, /^There is nothing to compare.* html, the web pages alone\.$/],
    [
      { html: TEN, full: TEN },
      taking({ html: 100, full: 50 }),
      /^full is better on effort: .* 47% less time .* too large to be chance/,
    ],
    [
      { html: TEN, full: TEN },
      taking({ html: 100, full: 98 }),
      /^Too close to tell: .* 2% less time .* may be chance\. About \d+ attempts/,
    ],
  ])("%j", async (arms, options, expected) => {
    expect((await answers(arms, options)).better).toMatch(expected);
  });

  test("a gap in effort must stand out among all the measures and arms that were tested", async () => {
    const times = taking({ html: 100, full: 50, mcp: 100 });
    const [two, three] = [
      { html: "PPPPP", full: "PPPPP" },
      { html: "PPPPP", full: "PPPPP", mcp: "PPPPP" },
    ];
    expect((await answers(two, times)).better).toStartWith("full is better on effort");
    expect((await answers(three, times)).better).toStartWith("Too close to tell");
  });
});

test.each([
  [() => ({}), "No price or token count was recorded."],
  [
    () => ({ tokens: 1500, costUsd: 0.25, agentMs: 90_000 }),
    "$0.50 in all. The average attempt took 1,500 tokens and 1m 30s.",
  ],
  [
    (_, at) => at === 0 && { tokens: 1500, costUsd: 0.25 },
    "At least $0.25 in all. The average attempt took at least 750 tokens.",
  ],
])("what is not known of the cost is not zero (%#)", async (more, expected) => {
  expect((await answers({ html: "PF" }, { more })).cost).toBe(expected);
});

test("whatever a report holds, its answers are under 130 plain words and claim no more than its tests", async () => {
  let seed = 1;
  const pick = (choices) => {
    seed = (seed * 48271) % 2147483647;
    return choices[seed % choices.length];
  };
  const long = (word) => `${word} with a name of very many words that someone chose to give it here`;
  const ARMS = [
    ["html"],
    ["html", "full"],
    ["none", "html", "full", "mcp", "llms"],
    [long("one"), long("two"), "none", long("three")],
    ["html@a", "full@a", "none@a", "html@b", "full@b", "html@c", "full@c"],
  ];
  for (let shape = 0; shape < 150; shape++) {
    const [tasks, k, isTroubled] = [
      pick([["shop"], [long("a"), long("b"), "c"]]),
      pick([1, 3, 7]),
      pick([true, false]),
    ];
    const mixes = pick([
      ["P"],
      ["F"],
      ["P", "F"],
      ["PF", "PPPF"],
      ["PFU", "PPPPU"],
      ["U"],
      ["PPPPPPU", "FFFFFFU"],
    ]);
    const letters = (mix) =>
      pick(["", "", isTroubled ? "V" : ""]) + Array.from({ length: k }, () => pick([...mix])).join("");
    const arms = pick(ARMS)
      .map((arm) => [arm, pick(mixes)])
      .map(([arm, mix]) => [arm, Object.fromEntries(tasks.map((task) => [task, letters(mix)]))]);
    const more = (row) => ({
      ...failing(long("check"))(row),
      ...{
        agentMs: row.arm.length * 60_000 + pick([1, 2000, 9000]),
        tokens: 9000 - 100 * row.arm.length + pick([0, 50]),
        costUsd: 1,
      },
      ...(isTroubled &&
        pick([
          {},
          { tokens: undefined, agentMs: undefined },
          { flags: ["x"] },
          { contamination: mixes.length > 1 ? ["x"] : [] },
          { repairs: { firstPass: "fail", rounds: 1, ownAttempts: 1, final: "pass" } },
        ])),
    });
    const inputs = isTroubled ? { confinement: "none", sharedUpstream: true } : {};
    const report = await reportOf(
      run(Object.fromEntries(arms), { more, inputs, k: isTroubled ? k + pick([0, 1]) : k }),
    );
    const wordy = {
      source: long("file"),
      wrong: long("wrong"),
      instead: long("right"),
      patch: { proven: false },
    };
    report.findings = pick([[], ["lead", "lead"], ["confirmed", "confirmed", "lead"]]).map((status) =>
      finding(status, wordy),
    );
    const summary = summaryOf(
      pick([
        report,
        { ...report, runs: [...report.runs, ...report.runs], latest: { report, isDated: true } },
      ]),
    );

    const text = summary.flatMap(({ question, answer }) => [question, answer]).join(" ");
    expect(text.split(/\s+/).length, text).toBeLessThan(130);
    expect(text).not.toMatch(
      /\bp [=<]|pass\^|interval|\bvoid|undetermined|contaminat|confined|\blead\b|undefined|NaN|null/,
    );
    expect(summary.map(({ answer }) => answer.endsWith("."))).toEqual([true, true, true, true]);
    if (/ is better than /.test(text))
      expect(
        comparisonsIn(report).some(({ adjustedPValue }) => adjustedPValue <= 0.05),
        text,
      ).toBe(true);
    if (isTroubled) expect(text).toMatch(/whole machine|not isolated/);
  }
});

test("the terminal ends with the answers, Markdown opens with them, and JSON has them", async () => {
  const files = { "a.jsonl": jsonl(rows("baseline", { a: "PF" }), rows("new", { a: "PP" })) };
  const show = (...flags) => among(files, "report", "a.jsonl", ...flags);
  const [terminal, markdown, json] = await Promise.all([show(), show("--markdown"), show("--json")]);
  const { summary } = json.json();
  expect(summary.map(({ question }) => question)).toEqual([
    "Can agents do it?",
    "What should we fix?",
    "Which arm is better?",
    "What did it cost?",
  ]);
  expect(summary[1].answer).toStartWith("These results say nothing about docs.");
  expect(terminal.stdout).toEndWith(
    summary.map(({ question, answer }) => `${question}\n  ${answer}\n`).join(""),
  );
  expect(markdown.stdout).toStartWith(
    summary.map(({ question, answer }) => `**${question}** ${answer}\n\n`).join(""),
  );
});

test("where every attempt failed, no table is of zeros alone, and the task is doubted only if an app was checked", async () => {
  const shown = async (check) => {
    const files = run(
      { html: "FFF", full: "FFF" },
      { more: (row) => ({ ...failing(check)(row), claim: "failed" }) },
    );
    files["out/experiment.json"] = files["out/experiment.json"].replace(
      '"--corpus","my tasks.json"',
      '"./my api"',
    );
    return (await among(files, "report", "out")).stdout;
  };
  expect(await shown("There is an app")).not.toMatch(/pass\^3|definition|pdesk check|in brackets/);
  expect(await shown("Sorts")).toContain("`pdesk check './my api'`");
});
