import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CONFINES, folder, pdesk, serve, start } from "./support/pdesk.ts";
import { attemptsIn, puppet } from "./support/puppet.ts";
import {
  COUNT,
  COUNT_TASK,
  LABEL,
  MANIFEST,
  postSuite,
  SORT_TASK,
  SORTED,
  UNSORTED,
  writing,
} from "./support/suite.ts";

const OWN_TESTS = "The starter's own tests still pass";
const run = (cwd, agent, ...more) => pdesk(["run", "post", ...agent.flag, ...more], { cwd });
const solving = ({ prompt }) =>
  prompt.includes("sort.js") ? writing("sort.js", SORTED) : writing("count.js", COUNT);
const submitted = (cwd, { trial }, path, number = 1) =>
  readFileSync(join(cwd, "out", trial, `submissions/${number}`, path), "utf8");

test("every task runs in every arm, with one verdict, and a row for each task and outcome", async () => {
  const cwd = postSuite({ test: false, arms: ["html", { name: "hinted", hint: "Read the index." }] });
  await using agent = puppet((call) =>
    call.prompt.includes("Read the index.") || call.prompt.includes("count.js")
      ? solving(call)
      : writing("sort.js", UNSORTED),
  );
  const { stdout, stderr, code } = await run(cwd, agent, "--out", "out");
  expect(code, stderr).toBe(0);
  expect(stderr).toContain("1 of 2 tasks lacks a `reference` or a `wrong` app");
  expect(stderr).toContain("html sort #1: fail");
  expect(attemptsIn(cwd).map(({ log, status }) => [log, status])).toEqual([
    ["trials/html-sort-1.log", "fail"],
    ["trials/hinted-sort-1.log", "pass"],
    ["trials/html-count-1.log", "pass"],
    ["trials/hinted-count-1.log", "pass"],
  ]);
  expect(stdout).toMatch(/Passes by task.*count\W+1\W+(of )?1\W+1\W+(of )?1.*sort\W+0/s);
  expect(stdout).toContain("sort: 2. Sorts by weight");
  expect(stdout).toContain("Read the index.");

  const { arms, comparisons, findings } = (await pdesk(["report", "out", "--json"], { cwd })).json();
  expect(comparisons).toHaveLength(1);
  expect(arms[0].outcomes).toMatchObject([
    { task: "count", id: 1, pass: 1, fail: 0, undetermined: 0 },
    { task: "sort", id: 1, pass: 1, fail: 0, undetermined: 0 },
    { task: "sort", id: 2, pass: 0, fail: 1, undetermined: 0 },
  ]);
  expect(findings).toMatchObject([{ source: "parcels.md", evidence: [{ trial: "html sort #1" }] }]);
  const logs = ["out/trials/html-sort-1.log", "out/trials/html-count-1.log"];
  expect((await pdesk(["score", ...logs, "--json"], { cwd })).json().rows).toMatchObject([
    { task: "sort" },
    { task: "count" },
  ]);
  expect((await pdesk(["verify", "out"], { cwd })).code).toBe(0);

  await using review = await start(["review", logs[0], "--json"], { cwd });
  expect(await (await fetch(review.lines()[0].url)).text()).toMatch(
    /Outcomes of sort.*Changes to the starter.*<code>sort\.js<\/code>/s,
  );

  writeFileSync(join(cwd, "post/shop/label.js"), `${LABEL}\n`);
  expect((await run(cwd, agent, "--out", "out")).stderr).toContain(
    "Changed: tasks or their prompts (sort, count).",
  );
});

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
  const { code, stderr } = await run(cwd, agent, "--k", "2", "--out", "out");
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
  await run(cwd, agent, "--out", "out");
  expect(attemptsIn(cwd)).toMatchObject([{ status: "pass" }]);
});

test("breaking the starter's tests fails an attempt, whatever it does to them, and a repair hears of it", async () => {
  const { id: _, ...task } = COUNT_TASK;
  const cwd = postSuite({ tasks: undefined, ...task });
  const breaking = `${writing("count.js", COUNT)}${writing("label.js", "exports.label = () => '';")}
    rm -r test; ${writing("package.json", '{"scripts":{"test":"true"}}')}`;
  await using agent = puppet((_, index) => (index === 0 ? breaking : writing("label.js", LABEL)));
  await run(cwd, agent, "--repairs", "1", "--out", "out");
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

test.if(CONFINES)(
  "a scenario that lies in its starter stays hidden, with its apps, its docs and its results",
  async () => {
    const cwd = postSuite({ starter: "..", tasks: [SORT_TASK] });
    writeFileSync(join(cwd, "main.js"), "");
    await using agent = puppet(
      () => `seen=$(ls -A; cat ${cwd}/post/apps/sorted/sort.js); echo "$seen" > seen.txt`,
    );
    const env = { HOME: folder() };
    for (const out of ["earlier", "out"])
      await pdesk(["run", "post", ...agent.flag, "--out", out], { cwd, env });
    expect(submitted(cwd, attemptsIn(cwd)[0], "app/seen.txt")).toBe(".git\nmain.js\n");
  },
);

test("shards divide a suite, and runs of different tasks are pooled", async () => {
  const cwd = postSuite({ test: false, arms: ["none"] });
  await using agent = puppet(solving);
  for (const index of [1, 2]) await run(cwd, agent, "--shard", `${index}/2`, "--out", `shard-${index}`);
  for (const id of ["sort", "COUNT"]) await run(cwd, agent, "--only", id, "--out", `only-${id}`);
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

test("serve gives one task's prompt and starter, and check then takes the task from the trial", async () => {
  const cwd = postSuite();
  const args = ["post", "--task", "count", "--docs-mode", "html", "--workspace", "work"];
  const sandbox = await serve(args, { cwd });
  await sandbox.stop();
  expect(sandbox.info).toMatchObject({
    task: "count",
    log: join(cwd, "count-html-only.log"),
    prompt: expect.stringContaining("count.js"),
  });
  expect(readdirSync(join(cwd, "work")).sort()).toEqual([".git", "label.js", "package.json", "test"]);
  expect((await pdesk(["serve", ...args], { cwd })).stderr).toContain("is not an empty folder");
  const other = ["--task", "sort", "--docs-mode", "html", "--log", "count-html-only.log"];
  expect((await pdesk(["serve", "post", ...other], { cwd })).stderr).toContain(
    "is a trial of the task count",
  );

  writeFileSync(join(cwd, "work/count.js"), COUNT);
  const check = ["check", "post", "work", "--trial", "count-html-only.log", "--json"];
  expect((await pdesk([...check, "--task", "sort"], { cwd })).stderr).toContain(
    "of the task count, not of sort",
  );
  expect((await pdesk(check, { cwd })).json()).toMatchObject({
    task: "count",
    passed: true,
    checks: { length: 2 },
  });
  expect(readFileSync(join(cwd, "count-html-only.trial/submissions/1/changes.diff"), "utf8")).toContain(
    "+++ b/count.js",
  );
});

test("a folder of tasks has its paths and commands beside each task.yaml", async () => {
  const outcomes = [
    { title: "Counts", evidence: [{ run: "node count.js" }, { command: "test -f beside.txt" }] },
  ];
  const cwd = postSuite(
    { tasks: "tasks", starter: undefined },
    {
      "tasks/10-late/task.yml": "prompt: Later.\r\noutcomes: [{ title: Late, pages: [gone.md] }]\r\n",
      "tasks/2-count/Task.yaml": JSON.stringify({
        prompt: "Count.",
        starter: "../../shop",
        test: false,
        reference: "good",
        outcomes,
      }),
      "tasks/2-count/good/count.js": COUNT,
      "tasks/2-count/beside.txt": "",
      "tasks/_notes/read-me.txt": "",
    },
  );
  const traced = (await pdesk(["trace", "post", "--json"], { cwd })).json();
  expect(traced.outcomes.map(({ task }) => task)).toEqual(["2-count", "10-late"]);
  expect(traced.problems).toEqual(["Outcome 1 of 10-late: the page gone.md is not served"]);
  expect((await pdesk(["trace", "post", "--task", "2-count"], { cwd })).code).toBe(0);
  const checked = await pdesk(
    ["check", "post", "post/tasks/2-count/good", "--task", "2-count", "--port", "0"],
    { cwd },
  );
  expect(checked.code, checked.stdout + checked.stderr).toBe(0);
});

const DRY = ["run", "post", "--agent", "cmd:true", "--dry-run"];
const asFolder = { tasks: "tasks" };

test.each([
  [["serve", "post", "--docs-mode", "html"], {}, {}, "Pass --task with one of them: sort, count."],
  [["check", "post", "post/shop"], {}, {}, "post has 2 tasks."],
  [[...DRY, "--only", "sort,cuont"], {}, {}, 'has no task "cuont". It has sort, count.'],
  [[...DRY, "--prompt-file", "post/api.js"], {}, {}, "Name one task with --only."],
  [DRY, { tasks: [SORT_TASK, { ...COUNT_TASK, id: "Sort" }] }, {}, "tasks[1].id repeats Sort"],
  [DRY, { tasks: [{ ...SORT_TASK, wrong: ["apps/gone"] }] }, {}, "tasks[0].wrong[0] names apps/gone"],
  [DRY, { starter: "." }, {}, "Give the starter a folder of its own."],
  [DRY, { starter: "empty" }, { "empty/node_modules/a.js": "" }, "holds no file"],
  [DRY, { starter: undefined, tasks: [{ ...COUNT_TASK, test: "make" }] }, {}, "tasks[0].test has no starter"],
  [
    DRY,
    asFolder,
    { "tasks/a/task.yaml": "prompt: a", "tasks/b/tasks.yaml": "" },
    "whose folder b has no task.yaml",
  ],
  [
    DRY,
    asFolder,
    { "tasks/a/task.yaml": "prompt: a\nstartr: b" },
    "tasks/a/task.yaml, line 2: startr is not a known key",
  ],
  [DRY, asFolder, { "tasks/a b/task.yaml": "prompt: a" }, '"a b" cannot be one'],
])("a mistake is refused by name: %j %j", async (args, changes, files, words) => {
  const { code, stderr } = await pdesk(args, { cwd: postSuite(changes, files) });
  expect(stderr.replace(/\s+/g, " ")).toContain(words);
  expect(code).toBe(2);
});

test("a starter that cannot be installed stops the run before any attempt", async () => {
  const cwd = postSuite({}, { "shop/package.json": '{"scripts":{"postinstall":"echo no luck; exit 1"}}' });
  await using agent = puppet(solving);
  const { code, stderr } = await run(cwd, agent, "--out", "out");
  expect([code, agent.heard.length, existsSync(join(cwd, "out"))]).toEqual([2, 0, false]);
  expect(stderr).toMatch(/The starter .*shop cannot be installed by `npm install/);
});
