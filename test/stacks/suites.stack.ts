import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pdesk } from "../support/pdesk.ts";
import { attemptsIn, puppet } from "../support/puppet.ts";
import {
  COUNT,
  COUNT_TASK,
  LABEL,
  MANIFEST,
  postSuite,
  runSuite,
  solving,
  submitted,
  writing,
} from "../support/suite.ts";

const OWN_TESTS = "The starter's own tests still pass";

test("a starter is committed and installed once, no attempt changes another's, and each stores its diff", async () => {
  const files = {
    "shop/.gitignore": "\uFEFF.env\r\ndist/\r\n",
    "shop/.env": "NOTE=mine\n",
    "shop/old.txt": "old\n",
  };
  const printsStamp = {
    title: "Stamp",
    evidence: [{ run: `node -p 'require("post-sdk").stamp'`, text: "never" }],
  };
  const cwd = postSuite({ test: false, tasks: [{ ...COUNT_TASK, outcomes: [printsStamp] }] }, files, {
    sdk: true,
  });
  await using agent = puppet(
    () => `
      seen=$(ls -A; git status --porcelain; git log --format='%H %s'; cat node_modules/post-sdk/stamp)
      echo "$seen" > seen.txt; echo spoilt > node_modules/post-sdk/stamp
      rm old.txt; mkdir dist; echo built > dist/app.js; echo '// more' >> label.js; git commit -qam mine`,
  );
  const { code, stderr } = await runSuite(cwd, agent, "--k", "2", "--out", "out");
  expect(code, stderr).toBe(0);
  expect(stderr.match(/install: npm/g)).toHaveLength(1);
  const attempts = attemptsIn(cwd);
  const [first, second] = attempts.map((attempt) => submitted(cwd, attempt, "app/seen.txt"));
  expect(second).toBe(first);
  expect(first).toMatch(
    /^\.git\n\.gitignore\nlabel\.js\nnode_modules\n.*vendor\n\w{40} Initial commit\n[\w-]{36}\n$/s,
  );
  for (const { checks } of attempts) expect(checks[0].observed).toContain(first.trim().split("\n").at(-1));

  const patch = submitted(cwd, attempts[0], "changes.diff");
  expect(patch.match(/(?<=^diff --git \w\/)\S+/gm)).toEqual(["label.js", "old.txt", "seen.txt"]);
  const applied = Bun.spawnSync(["git", "apply"], { cwd: join(cwd, "post/shop"), stdin: Buffer.from(patch) });
  expect(applied.stderr.toString()).toBe("");
  expect(readFileSync(join(cwd, "post/shop/label.js"), "utf8")).toBe(`${LABEL}// more\n`);
  expect(existsSync(join(cwd, "post/shop/old.txt"))).toBe(false);
});

test("an app that changes its packages is installed again", async () => {
  const usesBoth = {
    title: "Both",
    evidence: [{ run: `node -p 'require("post-sdk") && require("extra")'`, text: "added" }],
  };
  const cwd = postSuite({ test: false, tasks: [{ ...COUNT_TASK, outcomes: [usesBoth] }] }, {}, { sdk: true });
  const dependencies = { "post-sdk": "file:vendor/sdk.tgz", extra: "file:extra" };
  await using agent = puppet(
    () =>
      `mkdir extra\n${writing("extra/package.json", '{"name":"extra"}')}${writing("extra/index.js", 'module.exports = "added"')}` +
      writing("package.json", JSON.stringify({ ...MANIFEST, dependencies })),
  );
  await runSuite(cwd, agent, "--out", "out");
  expect(attemptsIn(cwd)).toMatchObject([{ status: "pass" }]);
});

test("breaking the starter's tests fails an attempt, whatever it does to them, and a repair hears of it", async () => {
  const { id: _, ...task } = COUNT_TASK;
  const cwd = postSuite({ tasks: undefined, ...task });
  const breaking = `${writing("count.js", COUNT)}${writing("label.js", "exports.label = () => '';")}
    rm -r test; ${writing("package.json", '{"scripts":{"test":"true"}}')}`;
  await using agent = puppet((_, index) => (index === 0 ? breaking : writing("label.js", LABEL)));
  await runSuite(cwd, agent, "--repairs", "1", "--out", "out");
  const [attempt] = attemptsIn(cwd);
  expect(attempt).toMatchObject({
    task: "post",
    log: "trials/html-1.log",
    repairs: { firstPass: "fail", final: "pass" },
    checks: [{ status: "pass" }, { name: OWN_TESTS, status: "pass" }],
  });
  expect(agent.heard[1].prompt.match(/^- .*/gm)).toEqual([
    expect.stringContaining('no longer passes "labels a parcel"'),
  ]);
  expect(
    [1, 2].map((round) => submitted(cwd, attempt, "changes.diff", round).includes("a/label.js")),
  ).toEqual([true, false]);
});

test("shards divide a suite, and runs of different tasks are pooled", async () => {
  const cwd = postSuite({ test: false, arms: ["none"] });
  await using agent = puppet(solving);
  for (const index of [1, 2]) await runSuite(cwd, agent, "--shard", `${index}/2`, "--out", `shard-${index}`);
  for (const id of ["sort", "COUNT"]) await runSuite(cwd, agent, "--only", id, "--out", `only-${id}`);
  expect(agent.heard.filter(({ prompt }) => prompt.includes("The docs are at"))).toEqual([]);
  for (const folders of [
    ["shard-1", "shard-2"],
    ["only-sort", "only-COUNT", "--pool"],
  ]) {
    const report = await pdesk(["report", ...folders, "--json"], { cwd });
    expect(report.json(), report.stderr).toMatchObject({
      unfinished: false,
      arms: [
        {
          tasks: [
            { task: "count", passes: 1 },
            { task: "sort", passes: 1 },
          ],
        },
      ],
    });
  }
});
