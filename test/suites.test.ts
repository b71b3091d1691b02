import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CONFINES, folder, pdesk, serve, start } from "./support/pdesk.ts";
import { attemptsIn, puppet } from "./support/puppet.ts";
import {
  COUNT,
  COUNT_TASK,
  LABEL,
  postSuite,
  runSuite,
  SORT_TASK,
  solving,
  submitted,
  UNSORTED,
  writing,
} from "./support/suite.ts";

test("every task runs in every arm, with one verdict, and a row for each task and outcome", async () => {
  const cwd = postSuite({ test: false, arms: ["html", { name: "hinted", hint: "Read the index." }] });
  await using agent = puppet((call) =>
    call.prompt.includes("Read the index.") || call.prompt.includes("count.js")
      ? solving(call)
      : writing("sort.js", UNSORTED),
  );
  const { stdout, stderr, code } = await runSuite(cwd, agent, "--out", "out");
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
    /Outcomes of sort.*>Code<.*<code>sort\.js<\/code>/s,
  );

  writeFileSync(join(cwd, "post/shop/label.js"), `${LABEL}\n`);
  expect((await runSuite(cwd, agent, "--out", "out")).stderr).toContain(
    "Changed: tasks or their prompts (sort, count).",
  );
});

test("an agent that leaves the starter as it was fails, and no healthy page is blamed", async () => {
  const cwd = postSuite({ test: false, arms: ["html"], tasks: [SORT_TASK] });
  await using agent = puppet(() => "true");
  const { stdout } = await runSuite(cwd, agent, "--out", "out", "--json");
  expect(JSON.parse(stdout)).toMatchObject({ arms: [{ fails: 1 }], findings: [] });
  expect((await pdesk(["score", attemptsIn(cwd)[0].log], { cwd: join(cwd, "out") })).stdout).toContain(
    "Laid on no page: the agent changed nothing.",
  );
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
  const { code, stderr } = await runSuite(cwd, agent, "--out", "out");
  expect([code, agent.heard.length, existsSync(join(cwd, "out"))]).toEqual([2, 0, false]);
  expect(stderr).toMatch(/The starter .*shop cannot be installed by `npm install/);
});
