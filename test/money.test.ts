import { expect, test } from "bun:test";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { parseBudget } from "../src/cli/flag-values.ts";
import { run } from "./support/agents.ts";
import { folder, pdesk } from "./support/pdesk.ts";
import { spending } from "./support/puppet.ts";

const SHOP = folder({
  "scenario.yaml": JSON.stringify({ name: "shop", prompt: "Build on {url}.", docs: { folder: "docs" } }),
  "docs/index.md": "# Shop\n\nPrices are in dollars.\n",
});
const costing = (tokens, usd) =>
  `true${spending(tokens).replace('"is_error"', `"result":"[]",${usd ? `"total_cost_usd":${usd},` : ""}"is_error"`)}`;
const argsFor = (work, ...flags) => [SHOP, "--agent", `cmd:${work}`, "--arms", "html", ...flags];
const PRICE = ["--price", "input=2,output=10,cache-read=0.2"];

test.each([
  ["$20", "costUsd", 20],
  ["20usd", "costUsd", 20],
  ["USD 0.50", "costUsd", 0.5],
  ["$1,500", "costUsd", 1500],
  ["2.5k", "tokens", 2500],
])("--budget %s", (text, unit, amount) => {
  expect(parseBudget(text)).toEqual({ unit, amount });
});

test.concurrent.each([
  [["--budget", "0"], 2, "single quotes"],
  [["--budget", ".50"], 2, "single quotes"],
  [["--budget", "$20k"], 2, "cannot be"],
  [["--budget", "--k", "2"], 2, "single quotes"],
  [["--budget", "20"], 0, "means 20 tokens"],
  [["--budget", "$20"], 2, "cannot be kept"],
  [["--price", "input=2,output=10"], 2, "needs input, output and cache-read"],
  [["--price", "input=-2"], 2, 'cannot have "input=-2"'],
])("%p is exit %d with: %s", async (flags, code, words) => {
  expect(await run(argsFor("true", ...flags, "--dry-run"))).toMatchObject({
    code,
    stderr: expect.stringContaining(words),
  });
});

test.concurrent("a budget in money counts debriefs and earlier starts, and the results give an estimate", async () => {
  const cwd = folder();
  const args = argsFor(costing(1000, 1), "--k", "5", "--debrief", costing(100, 0.5), "--price", "transcript");
  const first = await run([...args, "--budget", "$4"], { cwd });
  expect([first.attempts.length, first.stderr]).toEqual([
    2,
    expect.stringContaining("stopped at its budget"),
  ]);
  expect(first.stdout).toContain("Total cost: $3.00, with $1.00 for debriefs.");
  expect((await run([...args, "--budget", "$4", "--dry-run", "--json"], { cwd })).json()).toMatchObject({
    projected: { tokens: 3300, costUsd: 4.5 },
    basis: [{ path: "results", attempts: 2 }],
    budget: { spent: 3 },
  });
  expect((await run([...args, "--budget", "$4.50"], { cwd })).attempts).toHaveLength(3);

  const estimate = async (...flags) =>
    (await run([...args, "--dry-run", "--estimate-from", first.out, ...flags])).stdout;
  expect(await estimate("--budget", "$5")).toMatch(/\$7.50\s+going by +3 attempts in [\s\S]*likely to stop/);
  expect(await estimate("--model", "other")).toMatch(/unknown[\s\S]*no attempt of this agent/);

  mkdirSync(join(first.out, "set-aside"));
  expect((await pdesk(["report", first.out, "--json"])).json().runs[0].total).toMatchObject({
    costUsd: 4.5,
    lowerBound: true,
  });
});

test.concurrent("a run stops where no cost comes, and the user's prices then count what was spent", async () => {
  const cwd = folder();
  const args = argsFor(costing(500_000), "--k", "5", "--budget", "$3.50", "--debrief", costing(250_000));
  const first = await run([...args, "--price", "transcript"], { cwd });
  expect([first.code, first.attempts.length, first.stderr]).toEqual([
    2,
    1,
    expect.stringContaining("no cost"),
  ]);
  const { attempts, json } = await run([...args, ...PRICE, "--json"], { cwd });
  expect(attempts.map(({ costUsd }) => costUsd)).toEqual([null, 1]);
  expect(json().runs[0].total).toEqual({
    ...{
      costUsd: 1.5,
      lowerBound: true,
      voidsUsd: 0,
      debriefsUsd: 0.5,
      unknown: { attempts: 1, debriefs: 1 },
    },
    userPrices: [{ input: 2, output: 10, cacheRead: 0.2, cacheWrite: 2 }],
  });
});

test.concurrent("the user's prices replace the transcript's, in the columns too", async () => {
  const { arms, runs } = (await run(argsFor(costing(500_000, 9), ...PRICE, "--json"))).json();
  expect([arms[0].columns.costUsd.mean, runs[0].total.costUsd]).toEqual([1, 1]);
});

test.concurrent("the total counts voids, and is a lower bound where a cost is missing", async () => {
  const rows = [
    { attempt: 1, status: "void", costUsd: 0.25 },
    { attempt: 1, status: "pass", costUsd: 1 },
    { attempt: 2, status: "void" },
    { attempt: 2, status: "fail", tokens: 10 },
  ];
  const report = async (some) => {
    const text = some.map((row) => `${JSON.stringify({ task: "a", ...row })}\n`).join("");
    return (await pdesk(["report", join(folder({ "a.jsonl": text }), "a.jsonl")])).stdout;
  };
  expect(await report(rows.slice(0, 3))).toContain("Total cost: $1.25, with $0.25 for voids.\n");
  expect(await report(rows)).toMatch(/Total cost: (≥ ?|at least )\$1.25.* 1 attempt is not known/);
});
