import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { BUILTINS } from "../src/builtin/index.ts";
import { giveawayFinder } from "../src/serve/scenario/giveaways.ts";
import { loadScenario } from "../src/serve/scenario/load.ts";
import { pdesk } from "./support/pdesk.ts";
import { COUNT, COUNT_TASK, LABEL, LABEL_TEST, postSuite, SORT_TASK, SORTED } from "./support/suite.ts";

const check = (cwd, ...more) =>
  pdesk(["check", "post", ...more], { cwd, env: { XDG_CONFIG_HOME: join(cwd, "post/.keys") } });
const statuses = ({ apps }) => apps.map(({ role, status, caughtBy }) => [role, status, ...caughtBy]);

test("it passes where each reference passes and all else fails, and says what caught each and what is lacking", async () => {
  const cwd = postSuite({ test: false });
  const { code, json, stderr } = await check(cwd, "--json");
  expect(code, stderr).toBe(0);
  expect(json().tasks.map(statuses)).toEqual([
    [
      ["reference", "pass"],
      ["starter", "fail", 1, 2],
      ["wrong", "fail", 2],
    ],
    [["starter", "fail", 1]],
  ]);
  expect(json().warnings).toEqual([
    expect.stringMatching(/^count has no reference/),
    expect.stringMatching(/^count has no wrong app/),
  ]);
  expect(stderr.split("\n").filter((line) => line.includes("unsorted"))).toEqual(["Grading sort: unsorted"]);
  expect(readdirSync(cwd)).toEqual(["post"]);
});

test("it exits 1 and names a reference that fails, and a starter and a wrong app that pass", async () => {
  const weak = [
    { title: "Runs", evidence: [{ run: "node label.js", command: "(echo refused >&2; false) | cat" }] },
  ];
  const files = {
    "apps/sorted/label.js": "throw new Error('half done');",
    "shop/.gitignore": "settings.json",
    "shop/settings.json": "{}",
  };
  const { code, stdout, stderr } = await check(
    postSuite(
      { test: false, tasks: [{ ...SORT_TASK, prompt: "Call listParcels.", outcomes: weak }, COUNT_TASK] },
      files,
    ),
    "--task",
    "sort",
  );
  expect(code).toBe(1);
  expect(stdout).toMatch(/WRONG +The reference fails, and must pass\.\s+Failed 1\. Runs: .*half done/s);
  expect(stdout).toContain("The untouched starter passes, and must fail.");
  expect(stdout).toContain("The wrong app post/apps/unsorted passes, and must fail.");
  expect(stdout.replace(/\s+/g, " ")).toMatch(
    /its mistake\. Passed 1\. Runs: .* On standard error it printed: refused/,
  );
  expect(stdout).not.toContain("count");
  expect(stderr).toContain('The prompt of sort gives away the operation "listParcels"');
  expect(stderr).toContain("is copied without settings.json");
});

test("an outcome that fails the reference catches no other app, and a variable in single quotes is named", async () => {
  const run = `echo "it's \${POST_URL}" 'To \${PDESK_UNIQUE}'`;
  const impossible = { title: "Echoes", evidence: [{ run, text: `To \${PDESK_UNIQUE}` }] };
  const tasks = [{ ...SORT_TASK, outcomes: [SORT_TASK.outcomes[0], impossible] }];
  const { stdout, stderr } = await check(postSuite({ test: false, tasks }));
  expect(stderr).toContain(`A command of sort has \${PDESK_UNIQUE} in single quotes`);
  expect(stdout).toMatch(/ok +The untouched starter fails\.\s+Caught by 1\. Lists parcels\s+WRONG/);
  expect(stdout).toMatch(
    /unsorted is undetermined, and must fail\.\s+It fails 2, but so does the reference\./,
  );
});

test("undetermined is not a failure, and nothing to test is not a pass", async () => {
  const { id: _, ...task } = SORT_TASK;
  const open = { tasks: undefined, starter: undefined, ...task, reference: undefined };
  const outcomes = [{ title: "Asks", evidence: [{ prepare: "exit 1" }, { run: "node sort.js" }] }];
  const undecided = await check(postSuite({ ...open, outcomes }), "--json");
  expect([undecided.code, undecided.json().tasks.map(statuses)]).toEqual([1, [[["wrong", "undetermined"]]]]);
  const empty = await check(postSuite({ ...open, wrong: undefined }));
  expect([empty.code, empty.stdout]).toEqual([1, expect.stringContaining("Nothing was tested")]);
});

test("a test that fails on the untouched starter fails nobody, and the others still count as they were seeded", async () => {
  const failing = (name) => `require("node:test")("${name}", () => { throw new Error("not yet"); });\n`;
  const files = {
    "shop/test/stale.test.js": failing("was always broken"),
    // It reads the variable that the app is promised, and brings a failing test of its own.
    "apps/good/count.js": COUNT,
    "apps/good/label.js": `new URL(process.env.POST_URL);\n${LABEL}`,
    "apps/good/test/mine.test.js": failing("is the agent's own"),
    "apps/bad/count.js": COUNT,
    "apps/bad/label.js": "exports.label = () => 'Rome';",
    "apps/bad/test/label.test.js": LABEL_TEST.replace("To Rome", "Rome"),
  };
  const { json, stderr } = await check(
    postSuite({ tasks: [{ ...COUNT_TASK, reference: "apps/good", wrong: "apps/bad" }] }, files),
    "--json",
  );
  const [task] = json().tasks;
  expect(statuses(task), stderr).toEqual([
    ["reference", "pass"],
    ["starter", "fail", 1],
    ["wrong", "fail", 2],
  ]);
  expect(task.apps[2].checks[1].observed).toContain(
    `no longer passes "labels a parcel". It ran with the starter's own test/label.test.js.`,
  );
  expect(json().warnings).toEqual([expect.stringContaining("fails its own tests before any change")]);
});

test("a key in what the starter's tests print is masked before their words are cut short", async () => {
  const label = `console.log("x ".repeat(193) + "ghp_" + "a1".repeat(18)); process.exit(1);`;
  const task = { ...COUNT_TASK, test: "node label.js", reference: undefined, wrong: "apps/bad" };
  const { json } = await check(postSuite({ tasks: [task] }, { "apps/bad/label.js": label }), "--json");
  const { observed } = json().tasks[0].apps.at(-1).checks[1];
  expect(observed).toContain("x x [masked");
  expect(observed).not.toContain("ghp_");
});

test("a task's own app is laid over the starter, and any other is taken as it is", async () => {
  const cwd = postSuite({ test: false }, { "elsewhere/sort.js": SORTED });
  const codes = [];
  for (const app of ["post/apps/sorted", "post/elsewhere"])
    codes.push((await check(cwd, app, "--task", "sort", "--port", "0")).code);
  expect(codes).toEqual([0, 1]);
});

test.each([
  ["Call GET /v1/parcels, then list_parcels.", ["operation GET /v1/parcels", "operation list_parcels"]],
  ["Read {url}/v1/parcels with sortBy.", ["operation /v1/parcels", "field sortBy"]],
  ["Send `limit`, as in ?sort_by=weight.", ["field sort_by", "field limit"]],
  ["Mind the lightest first rule.", ["fact lightest first"]],
  ["List my parcels in JavaScript, up to a limit, in ./parcels or src/parcels. See {url}/docs/parcels.", []],
  ["Serve them at GET /parcels, with my_own_name for `weight`.", []],
])("what a prompt gives away: %s", async (prompt, expected) => {
  const evidence = [{ open: "/parcels", calls: { operation: "listParcels", with: { limit: 2 } } }];
  const outcomes = [
    { title: "Lists", pages: ["parcels.md"], facts: ["lightest first", "parcels"], evidence },
  ];
  const cwd = postSuite({ tasks: [{ id: "a", prompt, outcomes }] });
  const scenario = await loadScenario(join(cwd, "post"), { builtins: BUILTINS });
  expect(giveawayFinder(scenario)(scenario.tasks[0]).map(({ kind, text }) => `${kind} ${text}`)).toEqual(
    expected,
  );
});
