import { expect, test } from "bun:test";
import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { folder, launch, pdesk, until } from "./support/pdesk.ts";
import { attemptsIn, puppet, spending } from "./support/puppet.ts";

const task = (id) => ({
  id,
  title: id,
  prompt: `Write ${id}.`,
  checks: [
    { type: "file-exists", path: "note" },
    { type: "file-contains", path: "answer", text: "right" },
  ],
});
const CORPUS = JSON.stringify({ name: "small", attempts: 2, tasks: [task("one"), task("two")] });
const RIGHT = "touch note; echo right > answer";
const WRONG = "touch note; echo wrong > answer";
const place = () => folder({ "corpus.json": CORPUS });
const argsFor = (agent, ...more) => [
  "run",
  "--corpus",
  "corpus.json",
  ...agent.flag,
  "--out",
  "out",
  ...(more.includes("--jobs") ? [] : ["--jobs", "1"]),
  ...more,
];
const slots = (cwd) =>
  attemptsIn(cwd).map(({ arm, task, attempt, status }) => `${arm} ${task} ${attempt} ${status}`);

test("a run ends with four answers and the commands for the rest, and names the test that failed", async () => {
  const tap = "seq 20; echo 'not ok 1 - adds'; seq 20; echo '# skipped 0'; exit 1";
  const tasks = [{ ...task("one"), checks: [{ type: "command", command: tap }] }];
  const cwd = folder({ "corpus.json": JSON.stringify({ name: "small", attempts: 1, tasks }) });
  const args = ["run", "--corpus", "corpus.json", "--agent", "cmd:touch note", "--out", "my out"];
  const { stdout } = await pdesk(args, { cwd, short: true });
  expect(stdout).toStartWith("Can agents do it?\n  Not in this run: the only attempt failed.");
  expect(stdout).toContain("pdesk report 'my out' --html report.html\n");
  expect(stdout.split(/\s+/).length).toBeLessThan(150);
  const [details, report] = [await pdesk(args, { cwd }), await pdesk(["report", "my out"], { cwd })];
  expect(report.stdout).toBe(`${details.stdout}\n${stdout.split("\n\n")[0]}\n`);
  expect(details.stdout).toContain("first seen: Exit code 1. not ok 1 - adds");
});

test("a comparison runs interleaved in new workspaces, records its inputs, seals each trial and ends with a report", async () => {
  const cwd = place();
  await using agent = puppet(
    ({ variant }) => `test -z "$(ls)" && ${variant === "on" ? RIGHT : WRONG}${spending(1000)}`,
  );
  const flags = ["--compare", "VARIANT=on", "--env", "SHOP_KEY=hunter2hunter2", "--json"];
  const { code, stderr, json } = await pdesk(argsFor(agent, ...flags), { cwd, env: { VARIANT: "leaked" } });
  expect(code, stderr).toBe(0);
  expect(slots(cwd)).toEqual(
    [1, 2].flatMap((n) =>
      ["one", "two"].flatMap((id) => [`baseline ${id} ${n} fail`, `candidate ${id} ${n} pass`]),
    ),
  );
  expect(new Set(agent.heard.map(({ cwd }) => cwd)).size).toBe(8);
  expect(agent.heard.map(({ cwd }) => existsSync(cwd))).not.toContain(true);
  expect([agent.heard[0].prompt, agent.heard[0].variant || ""]).toEqual([agent.heard[1].prompt, ""]);
  expect(stderr).toMatch(
    /\[2\/8\] candidate one #1: pass, [\d.]+s, 1,000 tokens\. About [\d.]+s and 6,000 tokens to go\./,
  );
  expect(json().arms).toMatchObject([
    { name: "baseline", scored: 4, falsePositives: 4, passHatK: { 2: 0 } },
    { name: "candidate", scored: 4, falsePositives: 0, passHatK: { 2: 1 } },
  ]);

  const manifest = readFileSync(join(cwd, "out/experiment.json"), "utf8");
  expect(manifest).not.toContain("hunter2");
  expect(JSON.parse(manifest)).toMatchObject({
    format: 1,
    k: 2,
    inputs: {
      arms: [{ env: {} }, { env: { VARIANT: "on" } }],
      tasks: [{ prompt: agent.heard[0].prompt.trimEnd() }, {}],
      env: { SHOP_KEY: "[masked]" },
    },
  });
  expect((await pdesk(["verify", "out", "--json"], { cwd })).json()).toMatchObject({
    verified: true,
    seals: { length: 24 },
  });
});

test.each(["SIGKILL", "SIGINT"])(
  "after %s the same command resumes, with nothing lost or counted twice",
  async (signal) => {
    const cwd = place();
    await using agent = puppet((_call, index) => (index === 2 ? "sleep 600" : RIGHT));
    const first = launch(argsFor(agent), { cwd });
    await until(() => agent.heard.length === 3);
    expect(await pdesk(argsFor(agent), { cwd })).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("Another pdesk"),
    });
    first.kill(signal);
    expect(await first.exited).not.toBe(0);
    appendFileSync(join(cwd, "out/attempts.jsonl"), '{"task":"one","arm":"baseline","attempt":2,"sta');

    const second = await pdesk(argsFor(agent), { cwd });
    expect([second.code, second.stderr]).toEqual([
      0,
      expect.stringMatching(/2 of 4 attempts are done[\s\S]*Moved 1 unfinished trial/),
    ]);
    expect(slots(cwd)).toEqual([
      "baseline one 1 pass",
      "baseline two 1 pass",
      "baseline one 2 pass",
      "baseline two 2 pass",
    ]);
    expect(readdirSync(join(cwd, "out/set-aside/1"))).toEqual(["baseline-one-2.trial"]);
    expect([(await pdesk(argsFor(agent), { cwd })).code, agent.heard.length]).toEqual([0, 5]);
    writeFileSync(join(cwd, "out/set-aside/1/baseline-one-2.trial/ledger.jws"), "cut short");
    expect((await pdesk(["verify", "out"], { cwd })).code).toBe(0);
    await until(() => !existsSync(agent.heard[2].cwd));
  },
);

test("changed inputs are refused, naming what changed, and a corpus saved anew is not one", async () => {
  const cwd = place();
  await using agent = puppet(() => RIGHT);
  await pdesk(argsFor(agent, "--jobs", "2"), { cwd });
  const refused = async (args, cause) =>
    expect(await pdesk(args, { cwd })).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
  await refused(argsFor(agent, "--k", "3"), /it had --k 2/);
  await refused(argsFor(agent, "--env", "A=1"), /--env variables \(A\)/);
  await refused(argsFor(agent, "--compare", "A=1"), /arms/);
  await refused(argsFor(agent, "--repairs", "1"), /repairs/);
  await refused(argsFor({ flag: ["--agent", "cmd:true"] }), /agent \(.*command/);
  writeFileSync(join(cwd, "corpus.json"), CORPUS.replace('"right"', '"other"'));
  await refused(argsFor(agent), /files \(corpus\)/);
  writeFileSync(
    join(cwd, "corpus.json"),
    JSON.stringify(JSON.parse(CORPUS), null, 2).replaceAll("\n", "\r\n"),
  );
  expect([(await pdesk(argsFor(agent), { cwd })).code, agent.heard.length]).toEqual([0, 4]);
});

test("a repair hears only the failed checks and makes the next submission", async () => {
  const cwd = place();
  await using agent = puppet(
    ({ prompt }, index) =>
      (prompt.includes("Write one") && index === 1 ? "echo right > answer" : WRONG) + spending(10),
  );
  await pdesk(argsFor(agent, "--k", "1", "--repairs", "2"), { cwd });
  expect(attemptsIn(cwd)).toMatchObject([
    { status: "pass", tokens: 20, repairs: { firstPass: "fail", rounds: 1, final: "pass" } },
    { status: "fail", tokens: 30, repairs: { firstPass: "fail", rounds: 2, final: "fail" } },
  ]);
  const [request, repair] = agent.heard;
  expect([repair.cwd, repair.prompt.endsWith(request.prompt)]).toEqual([request.cwd, true]);
  expect(repair.prompt.match(/^- .*/gm)).toEqual([expect.stringContaining("answer")]);
  const sealed = (number) =>
    readFileSync(join(cwd, `out/trials/baseline-one-1.trial/submissions/${number}/app/answer`), "utf8");
  expect([sealed(1), sealed(2)]).toEqual(["wrong\n", "right\n"]);
});

test("a fault during a repair keeps the failed first pass, and is not replaced", async () => {
  const cwd = place();
  await using agent = puppet((_call, index) => (index === 0 ? WRONG : "exit 75"));
  await pdesk(argsFor(agent, "--k", "1", "--only", "one", "--repairs", "1"), { cwd });
  expect(attemptsIn(cwd)).toMatchObject([
    { status: "undetermined", repairs: { firstPass: "fail", final: "undetermined" } },
  ]);
});

test("a setting is recorded and a secret is not, and masking leaves a task's own text alone", async () => {
  const seeded = {
    id: "keep",
    title: "Keep",
    prompt: "Look.",
    files: { "a.sql": "order by created_at_2" },
    checks: [{ type: "file-contains", path: "a.sql", text: "created_at_2" }],
  };
  const cwd = folder({ "corpus.json": JSON.stringify({ name: "c", attempts: 1, tasks: [seeded] }) });
  const env = ["--env", "SORT_KEY=created_at_2", "--env", "GH_PAT=Made9up77aa1"];
  const args = (tokens) =>
    argsFor(
      { flag: ["--agent", "cmd:echo >> a.sql; echo $GH_PAT > b"] },
      ...env,
      "--compare",
      `MAX_THINKING_TOKENS=${tokens}`,
    );
  await pdesk(args(8000), { cwd });
  const flagged = {
    status: "pass",
    flags: [
      "A secret was masked in the sealed copy of a.sql (SORT_KEY).",
      "A secret was masked in the sealed copy of b (GH_PAT).",
    ],
  };
  expect(attemptsIn(cwd)).toMatchObject([flagged, flagged]);
  const manifest = readFileSync(join(cwd, "out/experiment.json"), "utf8");
  expect([manifest.includes("MAX_THINKING_TOKENS=8000"), manifest.includes("Made9up77aa1")]).toEqual([
    true,
    false,
  ]);
  expect(await pdesk(args(16000), { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Changed: arms"),
  });
});

test("error words in a failing test's last line void nothing", async () => {
  const cwd = place();
  await using agent = puppet(() => 'echo "FAIL retry: expected rate_limit_error, got 200"; exit 1');
  await pdesk(argsFor(agent, "--k", "1", "--only", "one"), { cwd });
  expect(slots(cwd)).toEqual(["baseline one 1 fail"]);
});

test("an agent that works until its time runs out has failed, whatever it left", async () => {
  const cwd = place();
  await using agent = puppet(() => `${RIGHT}; echo working; sleep 600`);
  await pdesk(argsFor(agent, "--k", "1", "--only", "two", "--timeout", "1.5"), { cwd });
  expect(attemptsIn(cwd)).toMatchObject([{ task: "two", status: "fail", timedOut: true }]);
});

test("a budget stops the run, and a larger one goes on", async () => {
  const cwd = place();
  await using agent = puppet(() => RIGHT + spending(1000));
  expect(await pdesk(argsFor(agent, "--budget", "2.5k"), { cwd })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("token budget"),
  });
  expect(slots(cwd)).toHaveLength(2);
  expect((await pdesk(argsFor(agent, "--dry-run", "--json"), { cwd })).json()).toMatchObject({
    attempts: 4,
    done: 2,
    projected: { tokens: 2000 },
  });
  await pdesk(argsFor(agent, "--budget", "4,000"), { cwd });
  expect(slots(cwd)).toHaveLength(4);
});

test("a dry run says what it could find, and neither it nor bad usage starts or writes anything", async () => {
  const cwd = place();
  await using agent = puppet(() => RIGHT);
  const dry = async (k) =>
    (await pdesk(["run", "parts-desk", ...agent.flag, "--k", k, "--dry-run", "--out", "out"], { cwd }))
      .stdout;
  expect(await dry("2")).toContain("no difference in pass rate can be significant");
  expect(await dry("40")).toMatch(/80: 1 task × 2 arms × 40[\s\S]*a pass rate of \d\d% against 50%/);
  const scenario = (...more) => ["run", "parts-desk", ...agent.flag, "--out", "out", ...more];
  for (const [args, cause] of [
    [["run", ...agent.flag, "--out", "out"], /either a scenario or --corpus/],
    [["run", "parts-desk", "--out", "out"], /--agent/],
    [["run", "parts-desk", ...agent.flag], /--out/],
    [scenario("--arms", "html,HTML"), /twice/],
    [scenario("--arms", "htm"), /Unknown docs mode/],
    [scenario("--arms", "html,full", "--compare", "A=1"), /one mode/],
    [scenario("--package", "ws"), /team-room/],
    [scenario("--k", "0"), /--k/],
    [scenario("--budget", "1.5"), /--budget/],
    [scenario("--env", "NOT_SET"), /not set here/],
    [argsFor(agent, "--arms", "html"), /not for a corpus/],
    [argsFor(agent, "--only", "three"), /no task "three"/],
    [["run", "--corpus", "corpus.json", ...agent.flag, "--out", "."], /not empty/],
  ])
    expect(await pdesk(args, { cwd })).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
  expect([existsSync(join(cwd, "out")), agent.heard]).toEqual([false, []]);
});

test("a temporary folder inside a repository is refused", async () => {
  const cwd = folder({ "corpus.json": CORPUS, ".git/HEAD": "", "tmp/x": "" });
  const { code, stderr } = await pdesk(argsFor({ flag: ["--agent", "cmd:true"] }), {
    cwd,
    env: { TMPDIR: join(cwd, "tmp") },
  });
  expect([code, stderr]).toEqual([3, expect.stringContaining("Set TMPDIR")]);
});
