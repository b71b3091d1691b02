import { afterAll, beforeAll, expect, test } from "bun:test";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shareOf } from "../src/run/plan.ts";
import { folder, pdesk } from "./support/pdesk.ts";
import { attemptsIn, puppet } from "./support/puppet.ts";

const task = (id) => ({
  id,
  title: id,
  prompt: `Write ${id}.`,
  checks: [{ type: "file-exists", path: "note" }],
});
const cwd = folder({
  "corpus.json": JSON.stringify({ name: "small", attempts: 3, tasks: [task("one"), task("two")] }),
});
const agent = puppet(({ variant }) => (variant === "on" ? "touch note" : "true"));
const run = (...more) =>
  pdesk(["run", "--corpus", "corpus.json", ...agent.flag, "--compare", "VARIANT=on", ...more], { cwd });
const report = (...paths) => pdesk(["report", ...paths, "--json"], { cwd });
const SHARDS = [1, 2, 3].map((index) => `artifacts/shard-${index}/results`);

/** A copy of a shard, whose manifest may be changed. */
function copyOf(shard, change = () => {}) {
  const copy = join(folder(), "copy");
  cpSync(join(cwd, shard), copy, { recursive: true });
  const manifest = JSON.parse(readFileSync(join(copy, "experiment.json"), "utf8"));
  change(manifest);
  writeFileSync(join(copy, "experiment.json"), JSON.stringify(manifest));
  return copy;
}

let ran;
beforeAll(async () => {
  ran = await Promise.all(
    SHARDS.map((out, index) => run("--shard", `${index + 1}/3`, "--jobs", "1", "--out", out)),
  );
});
afterAll(() => agent[Symbol.asyncDispose]());

test("every attempt falls to one shard, evenly, and with all its arms where there are rounds enough", () => {
  const arms = ["a", "b", "c"].map((name) => ({ name }));
  for (const tasks of [1, 2, 5])
    for (const k of [1, 3, 4])
      for (const of of [1, 2, 3, 4, 7, 70]) {
        const plan = { tasks: Array.from({ length: tasks }, (_, id) => ({ id })), arms, k };
        const shares = Array.from({ length: of }, (_, index) => shareOf(plan, { index: index + 1, of }));
        const slots = shares.map((share) => share.slots().toArray());
        const names = slots.flat().map((slot) => JSON.stringify(slot));
        expect([names.length, new Set(names).size]).toEqual([tasks * k * 3, tasks * k * 3]);
        const sizes = slots.map(({ length }) => length);
        expect(shares.map(({ total }) => total)).toEqual(sizes);
        expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(3);
        expect(shares[0].warnings.length).toBe(tasks * k < of ? 1 : 0);
        if (tasks * k >= of)
          for (const own of slots) expect(own.map(({ arm }) => arm.name).join("")).toMatch(/^(abc)+$/);
      }
});

test("a shard makes its rounds, resumes, shows in a dry run, and cannot become another", async () => {
  expect(ran.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(attemptsIn(cwd, SHARDS[1]).map(({ arm, task, attempt }) => `${arm} ${task} ${attempt}`)).toEqual([
    "baseline one 2",
    "candidate one 2",
    "baseline two 2",
    "candidate two 2",
  ]);
  const cut = copyOf(SHARDS[1]);
  const lines = readFileSync(join(cut, "attempts.jsonl"), "utf8").split("\n");
  writeFileSync(join(cut, "attempts.jsonl"), `${lines.slice(0, 3).join("\n")}\n`);
  expect((await report(SHARDS[0], cut, SHARDS[2])).stderr).toContain("11 of 12 attempts scored");

  const before = agent.heard.length;
  const [dry, other, none] = await Promise.all([
    run("--shard", "2/3", "--out", cut, "--dry-run"),
    run("--shard", "1/3", "--out", cut),
    run("--out", cut),
  ]);
  expect(dry.stdout).toMatch(/Shard +2 of 3\nAttempts +4 of 12: .*; 3 done/);
  for (const { code, stderr } of [other, none]) {
    expect(code).toBe(2);
    expect(stderr).toContain("shard (it had --shard 2/3)");
  }
  expect((await run("--shard", "2/3", "--out", cut)).code).toBe(0);
  expect(agent.heard.length - before).toBe(1);
});

test("shards merge into one run, by name or by the folder above them, and a copy counts once", async () => {
  const elsewhere = copyOf(SHARDS[2], (manifest) => {
    manifest.environment.system = "darwin 25 arm64";
    manifest.inputs.confinement = manifest.inputs.confinement === "none" ? "bubblewrap" : "none";
  });
  for (const paths of [
    ["artifacts"],
    SHARDS.toReversed(),
    ["artifacts", copyOf(SHARDS[0])],
    ["artifacts/shard-1", SHARDS[1], elsewhere],
  ]) {
    const merged = (await report(...paths)).json();
    expect(merged).toMatchObject({
      unfinished: false,
      arms: [
        { name: "baseline", scored: 6, passHatK: { 3: 0 } },
        { name: "candidate", scored: 6, passHatK: { 3: 1 } },
      ],
      runs: [{ experiment: { planned: 12, done: 12, shards: { of: 3, missing: [] } } }],
    });
  }
  for (const paths of [["artifacts"], SHARDS, SHARDS.slice(1)]) {
    const compared = (await pdesk(["compare", ...paths, "--json"], { cwd })).json();
    expect(compared).toMatchObject({ verdict: "improved", scored: { base: paths.length === 2 ? 4 : 6 } });
  }
});

test("missing shards are named, and the sentence says that the experiment is unfinished", async () => {
  const { json, stderr } = await report(SHARDS[1]);
  expect(stderr).toContain("4 of 12 attempts scored. Shards 1, 3 of 3 are missing.");
  expect(json().unfinished).toBe(true);
  expect(json().sentences[0]).toContain("the experiment is unfinished");
});

test.each([
  ["files (corpus)", ({ inputs }) => Object.assign(inputs.digests, { corpus: "0" })],
  ["agent (model)", ({ inputs }) => Object.assign(inputs.agent, { model: "other" })],
  ["number of attempts (--k 3 and 4)", (manifest) => Object.assign(manifest, { k: 4 })],
  ["number of shards (3 and 2)", ({ shard }) => Object.assign(shard, { of: 2 })],
])("shards that differ in %s are refused", async (what, change) => {
  const other = copyOf(SHARDS[1], change);
  for (const command of ["report", "compare"]) {
    const { code, stderr } = await pdesk([command, SHARDS[0], other], { cwd });
    expect(code).toBe(2);
    expect(stderr).toContain(`They differ in: ${what}.`);
  }
});

test("two runs of one shard are refused, while two whole runs stand side by side", async () => {
  const again = (shard) => copyOf(shard, (manifest) => Object.assign(manifest, { id: crypto.randomUUID() }));
  const twice = await report("artifacts", again(SHARDS[1]));
  expect(twice.code).toBe(2);
  expect(twice.stderr).toContain("are two different runs of shard 2/3");

  const second = folder();
  for (const [index, shard] of SHARDS.entries())
    cpSync(again(shard), join(second, `${index}`), { recursive: true });
  expect((await report("artifacts", second)).json().arms.map(({ scored }) => scored)).toEqual([6, 6, 6, 6]);
});

test("a second set of shards is a repeat, in one folder or named one by one", async () => {
  const second = folder();
  const again = SHARDS.map((shard, index) => {
    const copy = copyOf(shard, (manifest) => Object.assign(manifest, { id: crypto.randomUUID() }));
    const rows = readFileSync(join(copy, "attempts.jsonl"), "utf8");
    writeFileSync(join(copy, "attempts.jsonl"), rows.replaceAll('"startedAt":1', '"startedAt":2'));
    cpSync(copy, join(second, `${index}`), { recursive: true });
    return copy;
  });
  const compare = (...repeat) => pdesk(["compare", ...SHARDS, "--json", "--repeat", ...repeat], { cwd });
  for (const repeat of [[second], again])
    expect((await compare(...repeat)).json().repeats).toMatchObject([{ scored: { base: 6 } }]);
  expect((await compare("artifacts")).stderr).toContain("is the same run as");
});

test("a script is the same agent wherever a machine keeps it, unless its text differs", async () => {
  const keptIn = (shard, place, digest) =>
    copyOf(shard, ({ inputs }) =>
      Object.assign(inputs.agent, { command: `sh ${place}/agent.sh -v`, scripts: { "agent.sh": digest } }),
    );
  const first = keptIn(SHARDS[0], "/home/runner/work", "a");
  expect((await report(first, keptIn(SHARDS[1], "/builds/7", "a"))).json().arms[0].scored).toBe(4);
  expect((await report(first, keptIn(SHARDS[1], "/builds/7", "b"))).stderr).toContain("agent (scripts)");
});
