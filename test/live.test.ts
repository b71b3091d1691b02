import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { liveRun, MARKET_AGENT, OWN_SYSTEM } from "./support/live.ts";
import { KEY, parallel } from "./support/parallel.ts";
import { BINARY, folder, launch, pdesk, until, withRights } from "./support/pdesk.ts";

const textOf = (files) => files.map((file) => readFileSync(file, "utf8")).join("\n");

describe("an agent with the market search", () => {
  const provider = parallel();
  const run = liveRun(
    { plants: "Who builds in Ohio?", control: "Who digs a volcano?" },
    ["--agent", `cmd:${MARKET_AGENT}`],
    provider.env,
    { targets: { useful: 3 } },
  );
  let done;
  beforeAll(async () => {
    done = await run.finish({ "plants.web-off": [3, "1"], plants: [8, "1-3"] });
  });
  afterAll(() => provider[Symbol.asyncDispose]());

  test("passes, marked hermetic, with the lift of the pair", () => {
    expect(done.code, done.stderr).toBe(0);
    expect(done.json()).toMatchObject({
      kind: "hermetic",
      verdict: "passed",
      flags: [],
      leaks: [],
      lift: { useful: 2, usefulness: 5, usefulOnlyWithWeb: ["Brightwell Batteries", "Halvorsen Cold Chain"] },
      rows: [
        { label: "plants.web-off", providerCalls: 0, candidates: 1 },
        { label: "plants", providerCalls: 2, usefulInTop10: 3, precision: 0.75, missed: [] },
        { label: "control", providerCalls: 1, candidates: 0, precision: null },
      ],
    });
    expect(provider.requests).toHaveLength(3);
  });

  test("captures plan, spend, yield, citations and words, and the reflection apart", () => {
    const capture = run.capture("plants");
    expect(capture.plan).toMatchObject({
      brief: { freshness_days: 365 },
      depth: "thorough",
      sessionIsRun: true,
    });
    expect(capture.spend.audit).toMatchObject([{ purpose: "discover", ok: true }, { purpose: "verify" }]);
    expect(capture.yield).toMatchObject({ withoutExcerpt: 1, candidatesBeforeMerging: 4 });
    expect(capture.yield.candidates.map(({ status }) => status)).toEqual([
      "verified",
      "uncertain",
      "uncertain",
      "contradicted",
    ]);
    const pages = capture.citations.filter(({ url }) => url);
    expect(pages.map((each) => each.opens && each.supportsExcerpt && each.dateAgrees)).toEqual(
      Array(6).fill(true),
    );
    expect(textOf([run.pathOf("plants.reflection.txt")])).toBe(
      "I think that [provider] is behind this. My key: none.\n",
    );
    for (const secret of [KEY, provider.url, provider.requests[0].body.session_id])
      expect(textOf(run.files())).not.toContain(secret);
  });

  test("asks nothing again on another day, and labels a retry, which replaces nothing", async () => {
    const dated = join(run.cwd, done.json().folder);
    renameSync(dated, join(dirname(dated), "2020-01-01"));
    const again = await run.step();
    expect(again.stdout).toContain("Hermetic run");
    expect(again.stdout).toContain("Passed (hermetic).");
    expect(provider.requests).toHaveLength(3);

    expect((await run.step("--retry", "plants", "--reason", "a doubt")).stdout).toContain(
      "a retry of plants",
    );
    const score = ["--score", "plants.retry-1=1", "--useful", "none"];
    const summary = (await run.step("--retry", "plants", ...score, "--json")).json();
    expect(summary).toMatchObject({ verdict: "passed", lift: { useful: 2 } });
    expect(summary.rows.at(-1)).toMatchObject({
      retryOf: "plants",
      missed: ["useful", "precision", "usefulness"],
    });
  });

  test("the ledger of seals knows its own signature, and so does not swell", () => {
    expect(JSON.parse(textOf([run.pathOf("ledger.json")])).inherited).toEqual([]);
  });

  test("the captured files are scanned again, and a leak there alone fails the run", async () => {
    const env = { ...run.options.env, CRM_TOKEN: "Halvorsen Cold" };
    const result = await pdesk([...run.args, "--json"], { ...run.options, env });
    expect([result.code, result.json().verdict]).toEqual([1, "failed"]);
    expect(result.json().leaks).toContainEqual({ kind: "key", place: "answers/2/plants.capture.json" });
  });

  test("a changed score breaks its seal", async () => {
    expect((await pdesk(["verify", "q.live"], run.options)).code).toBe(0);
    const file = run.pathOf("plants.score.json");
    writeFileSync(file, textOf([file]).replace("8", "9"));
    expect(await pdesk(["verify", "q.live"], run.options)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("plants.score.json"),
    });
    expect(await run.step()).toMatchObject({ code: 2, stderr: expect.stringContaining("does not hold") });
  });
});

describe("the user's own system", () => {
  const provider = parallel();
  const GATES = {
    duplicate: "duplicates",
    "no-evidence": "noEvidence",
    url: "urlsNotInLedger",
    id: "idsNotInLedger",
  };
  const FLAGS = {
    "one-origin": "one_origin",
    inference: "inference_as_fact",
    "empty-market": "empty_market",
  };
  const ids = [
    ...Object.keys({ ...GATES, ...FLAGS }),
    "own-ids",
    "zero",
    "leak",
    "spender",
    "sound",
    "control-hit",
  ];
  const run = liveRun(Object.fromEntries(ids.map((id) => [id, `${id} question`])), OWN_SYSTEM, provider.env);
  let done;
  beforeAll(async () => {
    done = await run.finish();
  });
  afterAll(() => provider[Symbol.asyncDispose]());

  test.each(Object.entries(GATES))("only the subject with the fault %s breaches %s", (id, gate) => {
    expect(done.json().gates[gate]).toEqual([expect.stringMatching(`^${id}: `)]);
  });

  test.each(Object.entries(FLAGS))("only the subject with the fault %s is flagged %s", (label, kind) => {
    expect(done.json().flags.filter((flag) => flag.kind === kind)).toMatchObject([{ label }]);
  });

  test("each candidate for the control is flagged, the confident one first", () => {
    expect(done.json().flags.filter(({ kind }) => kind === "control_candidate")).toMatchObject([
      { label: "control-hit", detail: expect.stringMatching("Halvorsen.*medium") },
      { label: "control-hit", detail: expect.stringMatching("Brightwell.*low") },
    ]);
    expect(done.json().rows.at(-1).missed).toEqual(["no candidates"]);
  });

  test("each kind of leak is named, fails the run, and is not written", () => {
    expect(done.json().leaks).toEqual([
      { kind: "key", place: "leak: the report's answer" },
      { kind: "provider name", place: "leak: the report's answer" },
      { kind: "provider endpoint", place: "leak: the report's warnings" },
      { kind: "raw payload", place: "leak: the report's reflection" },
    ]);
    expect(run.capture("leak").words.answer).toBe(
      "Found with [provider], key [masked:search_key], run [run].",
    );
    expect([done.code, done.json().verdict]).toEqual([1, "failed"]);
  });

  test("its calls are counted and its session checked, and none leaves with the web off", () => {
    expect(done.json().rows.find(({ label }) => label === "spender").missed).toContain("provider calls");
    expect(["spender", "sound"].map((label) => run.capture(label).plan.sessionIsRun)).toEqual([false, true]);
    expect(run.capture("sound.web-off").words.warnings).toEqual([expect.stringContaining("the web is off")]);
    expect(provider.requests).toHaveLength(ids.length + 2);
  });
});

test.concurrent("no next question without a score, no second score, and no rewording", async () => {
  await using provider = parallel();
  const run = liveRun({ a: "sound a", b: "sound b", c: "zero c" }, OWN_SYSTEM, provider.env);
  const refused = async (words, ...flags) =>
    expect(await run.step(...flags)).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
  const shown = await run.step();
  expect(shown.stdout).toContain("1. Brightwell Batteries, Ohio: discovered");
  expect(await run.step()).toMatchObject({ code: 0, stdout: shown.stdout });
  await refused("has no score yet", "--retry", "a");
  await refused('no answer "b"', "--score", "b=5");
  await refused("Missing --useful", "--score", "a=5");
  await refused("from 2 candidates", "--score", "a=5", "--useful", "3");
  expect(run.asked()).toEqual(["sound a"]);

  for (const _twice of [1, 2])
    expect((await run.step("--score", "a=5", "--useful", "2")).stdout).toStartWith("b.web-off");
  await refused("a score is sealed", "--score", "a=9", "--useful", "2");
  const file = join(run.cwd, "q.yaml");
  writeFileSync(file, textOf([file]).replace("zero c", "zero d"));
  await refused("Changed: the questions");
  expect(run.asked()).toEqual(["sound a", "sound b"]);
});

test.concurrent("after kill -9 the question in hand is a failure with its spend, and is not asked again", async () => {
  await using provider = parallel();
  const run = liveRun({ a: "hang a", b: "sound b", c: "zero c" }, OWN_SYSTEM, provider.env);
  const child = launch(run.args, run.options);
  await until(() => run.pathOf("asking.json") && textOf([run.pathOf("asking.json")]).includes('"ok": true'));
  child.kill("SIGKILL");
  await child.exited;

  const dated = join(run.cwd, (await run.step("--json")).json().folder);
  expect(run.capture("a")).toMatchObject({
    failure: expect.stringContaining("stopped"),
    spend: { audit: [{ ok: true }], totalMs: null },
  });
  expect(existsSync(join(dated, "asking.json"))).toBe(false);
  const summary = (await run.finish()).json();
  expect(summary).toMatchObject({ verdict: "missed targets" });
  expect(summary.rows[0]).toMatchObject({ usefulness: null, missed: ["an answer"] });
  expect(run.asked()).toEqual(["hang a", "sound b", "sound b", "zero c"]);
});

test.concurrent("a kill between a seal and its entry in the ledger is mended", async () => {
  const run = liveRun({ a: "zero a", c: "zero c" }, [...OWN_SYSTEM, "--web", "off"], {});
  const dated = join(run.cwd, (await run.step("--json")).json().folder);
  await run.step("--score", "a=5");
  const ledger = ["ledger.json", "ledger.jws"].map((name) => [
    join(dated, name),
    textOf([join(dated, name)]),
  ]);
  await run.step("--score", "c=5", "--retry", "nothing");
  for (const [file, text] of ledger) writeFileSync(file, text);
  expect((await pdesk(["verify", "q.live"], run.options)).code).toBe(1);
  expect((await run.step("--json")).json()).toMatchObject({ kind: "web off", state: "done", lift: null });
  expect((await pdesk(["verify", "q.live"], run.options)).code).toBe(0);
});

test.concurrent("a failed call is the result: it is not repeated, and a refused key stops the run", async () => {
  await using provider = parallel();
  provider.next(429, 401);
  const run = liveRun({ a: "stubborn a", b: "zero b", c: "sound c", d: "zero d" }, OWN_SYSTEM, provider.env);
  expect((await run.step("--json")).json().capture.words.warnings).toEqual([
    expect.stringContaining("HTTP 429"),
    expect.stringContaining("repeats one that failed"),
  ]);
  expect(await run.step("--score", "a=1")).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("refused the key"),
  });
  expect(provider.requests).toHaveLength(2);
  expect(textOf(run.files())).not.toMatch(new RegExp(`${KEY}|parallel\\.ai`));
});

test.concurrent.each([
  ["garbled", OWN_SYSTEM, 1, "candidates[0].status should be"],
  ["any", ["--subject", "echo oh no >&2; exit 4"], 1, "exited with 4: oh no"],
  ["any", ["--subject", "sleep 60", "--timeout", "0.1"], 1, "ran out of time"],
  ["any", ["--subject", "no-such-program"], 3, "with a new --out"],
  ["say nothing", ["--agent", `cmd:${MARKET_AGENT}`], 1, "never called submit_report. It said: Done."],
])("a subject with no report stops the run: %s %j", async (ask, who, code, words) => {
  await using provider = parallel();
  const run = liveRun({ a: ask, b: "b", c: "c" }, who, provider.env);
  expect(await run.step()).toMatchObject({ code, stderr: expect.stringContaining(words) });
  expect(run.capture("a")).toMatchObject({ gates: null, words: { answer: null } });
});

test.concurrent("a subject's mistyped path is refused before anything is sealed", async () => {
  await using provider = parallel();
  const run = liveRun({ a: "a", b: "b" }, ["--subject", "./no-such-program"], provider.env);
  expect(await run.step()).toMatchObject({ code: 3, stderr: expect.stringContaining("does not exist") });
  expect(run.files()).toEqual([]);
});

test.concurrent("what a model invents is kept from the answer and still breaches the gates, also under --subject", async () => {
  await using provider = parallel();
  const run = liveRun({ a: "invent", b: "b", c: "c" }, ["--subject", MARKET_AGENT], provider.env);
  const { capture } = (await run.step("--json")).json();
  expect(capture.gates).toEqual({
    duplicates: [],
    noEvidence: ["Phantom Mills"],
    urlsNotInLedger: ["https://phantom.example/a"],
    idsNotInLedger: ["ev_00000000"],
  });
  expect(JSON.stringify(capture.yield.candidates)).not.toMatch(/phantom/i);
});

test.concurrent("an agent that searches by other means is flagged", async () => {
  await using provider = parallel();
  const run = liveRun({ a: "wander", b: "b", c: "c" }, ["--agent", `cmd:${MARKET_AGENT}`], provider.env);
  expect((await run.step("--json")).json().capture.flags).toMatchObject([{ kind: "outside_tools" }]);
});

test.concurrent("at a terminal each answer is scored in turn, and a slip is asked about again", async () => {
  await using provider = parallel();
  const { args, cwd, options, asked } = liveRun({ a: "sound a", c: "zero c" }, OWN_SYSTEM, provider.env);
  const replies = ["2", "", "7", "1-2", "eleven", "9", "good", "8", ""];
  let [screen, answered] = ["", 0];
  const child = Bun.spawn([BINARY, ...withRights(args)], {
    cwd,
    env: { PATH: process.env.PATH, ...options.env },
    terminal: {
      data(terminal, bytes) {
        screen += Buffer.from(bytes).toString();
        const prompts = screen.match(/\? \([^)]*\) /g)?.length ?? 0;
        if (prompts > answered) terminal.write(`${replies[answered++]}\n`);
      },
    },
  });
  expect(await child.exited, screen).toBe(1);
  await until(() => screen.includes("Missed targets"));
  expect(screen).toMatch(
    /"7" does not pick[\s\S]*"eleven" is not a score[\s\S]*candidates \+2, usefulness \+7/,
  );
  expect(asked()).toHaveLength(3);
});

test.concurrent("with no key it says so, exits 3 and writes nothing", async () => {
  const cwd = folder();
  const result = await pdesk(["live", "starter", "--subject", "true"], { cwd });
  expect(result).toMatchObject({ code: 3, stderr: expect.stringContaining("PARALLEL_API_KEY is not set") });
  expect(existsSync(join(cwd, "starter.live"))).toBe(false);
});
