import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { filesShowing, run } from "./support/agents.ts";
import { folder, pdesk } from "./support/pdesk.ts";

const scenario = (arms) =>
  folder({
    "scenario.yaml": JSON.stringify({
      name: "shop",
      prompt: "Build on {url}.",
      docs: { folder: "docs" },
      arms,
    }),
    "docs/index.md": "# Shop\n\nPrices are in dollars.\n",
  });
const SHOP = scenario(["html", "full"]);
const says = (word) => `cmd:echo "${word} $PDESK_MODEL" > seen.txt`;
const TWO = ["--agent", says("one"), "--agent", says("two")];
const plan = async (...args) => (await pdesk(["run", ...args, "--dry-run", "--json"])).json();

test.concurrent("every arm runs with each agent, which has its own model, variables and debrief", async () => {
  const [cwd, key] = [folder(), "made-up-key-5d1c9e7a42"];
  const seen = (word) => `cmd:echo "${word} $PDESK_MODEL \${#SHOP_KEY}" > seen.txt`;
  const args = [
    ...[SHOP, "--agent", seen("one"), "--agent", seen("two"), "--model", "cmd-2:llama3:8b"],
    ...["--env", `cmd-1:SHOP_KEY=${key}`, "--debrief", "cmd-2:echo []", "--json"],
  ];
  const { attempts, fileOf, json, out, stderr } = await run(args, { cwd });
  expect(Object.fromEntries(attempts.map((row) => [row.arm, fileOf(row, "seen.txt")])), stderr).toEqual({
    "html@cmd-1": "one  22\n",
    "full@cmd-1": "one  22\n",
    "html@cmd-2": "two llama3:8b 0\n",
    "full@cmd-2": "two llama3:8b 0\n",
  });
  expect(stderr.match(/\S+(?= #1.*asking the agent)/g).map((each) => each.split("@")[1])).toEqual([
    "cmd-2",
    "cmd-2",
  ]);
  expect(filesShowing(out, key)).toEqual([]);
  const { arms, grids, runs } = json();
  expect(arms.map(({ mode }) => mode)).toEqual(["html", "full", "html", "full"]);
  expect(grids).toMatchObject([{ arms: ["html", "full"], agents: ["cmd-1", "cmd-2"] }]);
  expect(runs[0].experiment.agents[1].agent).toContain("llama3:8b");

  expect((await run(args, { cwd })).attempts).toEqual(attempts);
  const changed = await run(args.with(6, "cmd-2:other"), { cwd });
  expect([changed.code, changed.stderr]).toEqual([
    2,
    expect.stringContaining("arms (html@cmd-2, full@cmd-2)"),
  ]);
});

test.concurrent("arms are tested within an agent, and the correction counts every agent's tests", async () => {
  const { inputs, power } = await plan(scenario(["html", "full", "none"]), ...TWO, "--k", "10");
  expect(power.text).toContain("4 arms to test");
  const passes = {
    "html@cmd-1": 0,
    "full@cmd-1": 10,
    "none@cmd-1": 0,
    "html@cmd-2": 10,
    "full@cmd-2": 10,
    "none@cmd-2": 10,
  };
  const rows = Object.entries(passes).flatMap(([arm, passed]) =>
    Array.from({ length: 10 }, (_, at) => ({
      task: "shop",
      arm,
      attempt: at + 1,
      status: at < passed ? "pass" : "fail",
      costUsd: 0.5,
    })),
  );
  const manifest = {
    format: 1,
    id: "x",
    createdAt: 0,
    inputs,
    k: 10,
    command: [],
    environment: {},
    warnings: [],
  };
  const out = folder({
    "experiment.json": JSON.stringify(manifest),
    "attempts.jsonl": rows.map((row) => `${JSON.stringify(row)}\n`).join(""),
  });
  const { comparisons, withoutDocs } = (await pdesk(["report", out, "--json"])).json();
  expect(
    comparisons.map(({ base, candidate, headline, armsTested }) => [base, candidate, headline, armsTested]),
  ).toEqual([
    ["html@cmd-1", "full@cmd-1", "improved", 4],
    ["html@cmd-1", "none@cmd-1", "inconclusive", 4],
    ["html@cmd-2", "full@cmd-2", "inconclusive", 4],
    ["html@cmd-2", "none@cmd-2", "inconclusive", 4],
  ]);
  expect(comparisons[0].adjustedPValue / comparisons[0].pValue).toBeCloseTo(4);
  expect(withoutDocs).toMatchObject([
    { arm: "none@cmd-1", against: "full@cmd-1", testsDocs: "yes" },
    { arm: "none@cmd-2", against: "html@cmd-2", testsDocs: "no" },
  ]);
  const page = join(folder(), "report.html");
  const { stdout } = await pdesk(["report", out, "--html", page]);
  expect(stdout).toMatch(
    /Arms by agent[\s\S]*full +10 of 10 passed +10 of 10 passed\s+improved +inconclusive\s+\$5.00/,
  );
  expect(readFileSync(page, "utf8").replace(/<[^>]+>/g, "")).toMatch(
    /Arms by agent[\s\S]*Total cost: \$30.00/,
  );

  const compare = (...flags) => pdesk(["compare", out, ...flags, "--json"]);
  expect((await compare("--candidate", "full@cmd-2")).json()).toMatchObject({ base: "html@cmd-2" });
  expect((await compare()).stderr).toContain("one of full@cmd-1, none@cmd-1, full@cmd-2, none@cmd-2");
  expect((await compare("--base", "html@cmd-1", "--candidate", "html@cmd-2")).json()).toMatchObject({
    differences: [{ kind: "agent", text: "is run by cmd-2 in place of cmd-1" }],
    sentence: expect.stringContaining("different agents or models"),
  });
});

test.concurrent("an arm may have its own model or agent, and the report says that this differed", async () => {
  const own = scenario(["html", { name: "small", model: "tiny" }, { name: "other", agent: says("other") }]);
  const { attempts, fileOf, json, stderr } = await run([
    own,
    "--agent",
    says("one"),
    "--model",
    "big",
    "--json",
  ]);
  expect(Object.fromEntries(attempts.map((row) => [row.arm, fileOf(row, "seen.txt")])), stderr).toEqual({
    html: "one big\n",
    small: "one tiny\n",
    other: "other \n",
  });
  expect(stderr).not.toContain("in nothing");
  expect(json().comparisons.map(({ differences }) => differences)).toEqual([
    [{ kind: "agent", text: "uses the model tiny in place of big" }],
    [{ kind: "agent", text: "is run by other in place of cmd (big)" }],
  ]);
  expect(json().sentences[0]).toContain("no measure of the docs");

  const varied = scenario(["html", { name: "small", agent: "cmd-2", model: "tiny" }]);
  expect((await plan(varied, ...TWO)).inputs.arms.map(({ name, control }) => [name, control])).toEqual([
    ["html@cmd-1", "html@cmd-1"],
    ["html@cmd-2", "html@cmd-2"],
    ["small", "html@cmd-2"],
  ]);
});

test.concurrent("a maker's key goes only to the agent that reads it", async () => {
  const keys = ["ANTHROPIC_API_KEY=made-up-key-1a2b3c4d", "OPENAI_API_KEY=made-up-key-5e6f7a8b", "LEVEL=1"];
  const agents = ["true claude", "true codex", "true"].map(
    (line) => `cmd:${line}; env | grep -oE '^(ANTHROPIC_API_KEY|OPENAI_API_KEY|LEVEL)' | sort > seen.txt`,
  );
  const { attempts, fileOf, stderr } = await run([
    ...[SHOP, "--arms", "html"],
    ...agents.flatMap((agent) => ["--agent", agent]),
    ...keys.flatMap((key) => ["--env", key]),
  ]);
  expect(Object.fromEntries(attempts.map((row) => [row.arm, fileOf(row, "seen.txt")])), stderr).toEqual({
    "html@cmd-1": "ANTHROPIC_API_KEY\nLEVEL\n",
    "html@cmd-2": "LEVEL\nOPENAI_API_KEY\n",
    "html@cmd-3": "LEVEL\n",
  });
  expect(stderr).toContain("cmd-1 is not given another agent's OPENAI_API_KEY.");
});

test.concurrent("the shards of a grid merge", async () => {
  const args = [SHOP, ...TWO, "--arms", "html", "--k", "2", "--shard"];
  const shards = await Promise.all(["1/2", "2/2"].map((shard) => run([...args, shard])));
  const { runs, arms } = (await pdesk(["report", ...shards.map(({ out }) => out), "--json"])).json();
  expect(runs).toMatchObject([{ experiment: { planned: 4, done: 4 } }]);
  expect(arms).toMatchObject([
    { name: "html@cmd-1", scored: 2 },
    { name: "html@cmd-2", scored: 2 },
  ]);
});

test.concurrent.each([
  ["is never run unconfined", { agent: "cmd:true" }, ["--agent", says("one"), "--unconfined"]],
  ["is not the name of a model", { model: "a; b" }, ["--agent", says("one")]],
  ["is not an agent", { agent: "nobody" }, ["--agent", says("one")]],
  ["does not say for which", { model: "tiny" }, TWO],
  ["cannot be the control", { agent: "cmd-1" }, [...TWO, "--arms", "own,html"]],
  ["same agent twice", {}, ["--agent", "cmd:true", "--agent", "cmd:true"]],
  ["no agent of this run", {}, [...TWO, "--env", "codex:A=1"]],
  ["whose prices", {}, [...TWO, "--price", "input=1,output=1,cache-read=1"]],
])("it refuses with: %s", async (words, arm, flags) => {
  const { code, stderr, attempts } = await run([scenario(["html", { name: "own", ...arm }]), ...flags]);
  expect([code, stderr, attempts]).toEqual([2, expect.stringContaining(words), []]);
});
