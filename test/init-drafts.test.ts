import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { addTask, requireRoomForTask } from "../src/cli/init/add-task.ts";
import { readDraft } from "../src/cli/init/read-draft.ts";
import { readScenarioFile } from "../src/serve/scenario/scenario-file.ts";
import { entriesUnder } from "../src/system/workspace-files.ts";
import { draft, initFrom, TASK } from "./support/drafts.ts";
import { expectRefusal, initialised } from "./support/own-docs.ts";
import { CONFINES, folder, pdesk } from "./support/pdesk.ts";
import { puppet, unpacking } from "./support/puppet.ts";
import { COUNT_TASK, LABEL, postSuite } from "./support/suite.ts";

const withStep = (step) => ({ outcomes: [{ title: "Sorts", evidence: [{ run: "true", ...step }] }] });
const read = (workspace) => readDraft(workspace, folder(), { hasOwnStarter: true, isPublished: () => false });
const contentOf = (root) =>
  [...entriesUnder(root, () => false)].map(({ path, stats }) => [
    path,
    stats.isFile() && readFileSync(join(root, path), "utf8"),
  ]);

test("a draft that never holds changes nothing, and none of its commands is run", async () => {
  const cwd = postSuite({ starter: undefined, tasks: [COUNT_TASK] });
  const before = contentOf(join(cwd, "post"));
  const drafts = [
    draft(withStep({ command: `touch ${join(cwd, "post/ran")}` })),
    draft({
      outcomes: [
        { title: "Sorts", pages: ["index.md"], facts: ["no such words"], evidence: [{ run: "true" }] },
      ],
    }),
  ];
  await using agent = puppet((_, tries) => unpacking(drafts[tries]));
  const { code, stdout } = await initFrom(cwd, agent, "--repairs", "1");
  expect(code).toBe(1);
  expect(agent.heard).toHaveLength(2);
  expect(agent.heard[1].prompt).toContain("command is not allowed in a draft");
  for (const said of [
    "No draft held after 2 tries",
    "No step has `calls`",
    "No outcome lists the guide",
    "no such words",
  ])
    expect(stdout).toContain(said);
  expect(contentOf(join(cwd, "post"))).toEqual(before);
});

test.if(CONFINES)("the team's starter is used as it is, and the draft's run steps are confined", async () => {
  const cwd = postSuite({ test: false });
  const outcomes = [
    ...TASK.outcomes,
    { title: "Labels", evidence: [{ run: `touch ${cwd}/ran; cat label.js`, text: "parcel.to" }] },
  ];
  await using agent = puppet(
    () =>
      `test -f starter/test/label.test.js && test ! -e ${cwd}/post/apps/sorted && ${unpacking(draft({ outcomes }, { "starter/label.js": "" }))}`,
  );
  const { code, stdout, stderr } = await initFrom(cwd, agent, "--repairs", "0", "--out", "tries");
  expect(code, stdout + stderr).toBe(0);
  expect(readdirSync(join(cwd, "post/tasks/lightest")).sort()).toEqual(["reference", "wrong"]);
  expect(readFileSync(join(cwd, "post/shop/label.js"), "utf8")).toBe(LABEL);
  expect([existsSync(join(cwd, "ran")), existsSync(join(cwd, "tries/attempts.jsonl"))]).toEqual([
    false,
    true,
  ]);
});

test.each([
  ["prepare is not allowed", withStep({ prepare: "true" })],
  ["script is not allowed", withStep({ script: "reference/sort.js" })],
  ["keep is not a word in lower case", withStep({ keep: "LD" })],
  ["hidden is not within hidden/", withStep({ hidden: "hidden/../.." })],
  ["hidden is not within hidden/", withStep({ hidden: "~/tests" })],
  ["no file in hidden/absent/", withStep({ hidden: "hidden/absent" })],
  ["starter is not for a draft", { starter: "../shop" }],
  ["test is not for a draft", { test: false }],
  ["setup", { setup: "true" }],
  ["id is not up to 60", { id: "../docs" }],
  ["has no evidence", { outcomes: [{ title: "Sorts" }] }],
])("a task.yaml is refused: %s", (message, task) => {
  expect(() => read(draft(task))).toThrow(message);
});

test.each([
  ["reference/sort.js is a link", "ln -sf ../notes.txt reference/sort.js"],
  ["starter is a link", "mv starter other && ln -s other starter"],
  ["has 0 wrong apps", "rm wrong/unsorted/sort.js"],
  ["no task.yaml", "rm task.yaml && mkfifo task.yaml"],
  ["is no plain name", String.raw`mkdir 'wrong/..\..'`],
  ["over the limit", "truncate -s 21M starter/big"],
])("a draft's files are refused: %s", (message, change) => {
  const workspace = draft();
  expect(Bun.spawnSync(["sh", "-c", change], { cwd: workspace }).exitCode).toBe(0);
  expect(() => read(workspace)).toThrow(message);
});

test("a draft that holds the account's key is refused", async () => {
  const cwd = postSuite({
    starter: undefined,
    tasks: [COUNT_TASK],
    setup: "echo POST_KEY=k$(date +%s)x7Qz91",
  });
  await using agent = puppet(() => `${unpacking(draft())}\necho "// $POST_KEY" >>reference/sort.js`);
  expect((await initFrom(cwd, agent, "--repairs", "0", "--json")).json().problems).toEqual([
    expect.stringContaining("reference/sort.js holds a key"),
  ]);
});

async function added(text, files = {}) {
  const cwd = folder({ "scenario.yaml": text, ...files });
  const file = join(cwd, "scenario.yaml");
  const task = read(draft({ prompt: "Sort\nthem.\n", outcomes: [] }));
  addTask(await readScenarioFile(file), file, task);
  return { cwd, text: readFileSync(file, "utf8"), tasks: (await readScenarioFile(file)).tasks };
}
const ITEM = `- id: lightest
  prompt: |
    Sort
    them.
  starter: tasks/lightest/starter
  reference: tasks/lightest/reference
  wrong:
    - tasks/lightest/wrong/unsorted
  outcomes: []
`;
const NESTED = ITEM.replace(/^(?=.)/gm, "  ");

test.each([
  [
    "a list",
    "name:   a # mine\ntasks:\n- id: b\n  prompt: c # why\n\n# Arms\narms: [ html ]\n",
    `name:   a # mine\ntasks:\n- id: b\n  prompt: c # why\n${ITEM}\n# Arms\narms: [ html ]\n`,
  ],
  [
    "one with no last line break",
    "name: a\ntasks:\n  - { id: b, prompt: c }",
    `name: a\ntasks:\n  - { id: b, prompt: c }\n${NESTED}`,
  ],
  [
    "one task",
    "name: a\n\n# Ask\nprompt: |\n  b\n\n# Arms\narms: [ html ]\noutcomes:\n- title: c # why\n",
    `name: a\n\n\n# Arms\narms: [ html ]\n\ntasks:\n  - id: a\n    # Ask\n    prompt: |\n      b\n    outcomes:\n    - title: c # why\n${NESTED}`,
  ],
  ["a prompt alone", "name: a\n# Ask\nprompt: b\n", `name: a\n# Ask\n# prompt: b\n\ntasks:\n${NESTED}`],
])("a task is added to %s, and the comments, layout, BOM and line ends stay", async (_, before, after) => {
  expect((await added(before)).text).toBe(after);
  const saved = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  if (before.endsWith("\n")) expect((await added(saved(before))).text).toBe(saved(after));
});

test("where tasks names a folder, the task gets a task.yaml there", async () => {
  const before = "name: a\ntasks: jobs\n";
  const { text, tasks } = await added(before, { "jobs/b/task.yaml": "prompt: c" });
  expect(text).toBe(before);
  expect(tasks[1].config).toMatchObject({ id: "lightest", starter: "starter", wrong: ["wrong/unsorted"] });
});

test("a file that cannot be edited faithfully is refused", async () => {
  const file = join(folder({ "scenario.yaml": "name: a\nprompt: &p b\ntitle: *p\n" }), "scenario.yaml");
  const source = await readScenarioFile(file);
  expect(() => requireRoomForTask(source, file)).toThrow("cannot add a task");
});

test.each([
  ["--from needs --agent", ["--from", "parcels.md"]],
  ["There are /docs/parcels", ["--from", "parcel.md", "--agent", "cmd:true"]],
  ["--agent does not go with --docs", ["--docs", "post/docs", "--agent", "cmd:true"]],
  ["post is not empty", ["--from", "parcels.md", "--agent", "cmd:true", "--out", "post"]],
])("init refuses before any agent starts: %s", async (message, flags) => {
  expectRefusal(await pdesk(["init", "post", ...flags], { cwd: postSuite() }), message);
});

test("a scenario whose docs would hold the draft is refused", async () => {
  const cwd = postSuite({ docs: { folder: "." } });
  expectRefusal(await initFrom(cwd, { flag: ["--agent", "cmd:true"] }), "as docs, answers and all");
});

const ACME = {
  "docs/index.md":
    "# Acme\n\n`GET /orders` and `POST /orders`.\n\n```sh\nnpm install express @acme/sdk\npip install acme_client\n```\n",
  "openapi.json": JSON.stringify({
    openapi: "3.1.0",
    info: { title: "Acme API" },
    paths: {
      "/orders": {
        post: { operationId: "createOrder" },
        get: {
          operationId: "list-orders",
          summary: "List orders by per_page",
          parameters: [{ name: "per_page", in: "query" }],
        },
      },
    },
  }),
};
const FLAGS = [
  "--docs",
  "docs",
  "--openapi",
  "openapi.json",
  "--command",
  "exec node ../api.js",
  "--operations",
  "createOrder,list-orders",
];
const manifest = (more) =>
  JSON.stringify({ dependencies: { express: "5", "@acme/sdk": "^4.1.0", "acme-colours": "1" }, ...more });

test.each([
  [
    "a program",
    { "package.json": manifest({ bin: "./shop.js" }), "test/api.js": "createServer()" },
    { run: "node shop.js create-order" },
    ["npm:@acme/sdk@^4.1.0"],
  ],
  [
    "a back end",
    { "app.py": "app = Flask(__name__)", "requirements.txt": "flask\r\nAcme_Client==2.0 # ours\r\n" },
    { request: "POST /do-create-order" },
    ["pypi:acme-client==2.0"],
  ],
  ["a web app", { "server.js": "app.listen(3000)", "public/index.html": "" }, {}, undefined],
])("init --starter drafts the evidence and SDKs of %s", async (_, files, action, sdks) => {
  const shop = Object.entries(files).map(([path, text]) => [`shop/${path}`, text]);
  const { cwd } = await initialised({ ...ACME, ...Object.fromEntries(shop) }, [
    ...FLAGS,
    "--starter",
    "shop",
  ]);
  const { config } = await readScenarioFile(join(cwd, "api"));
  expect([config.starter, config.docs.sdks]).toEqual(["../shop", sdks]);
  expect(config.outcomes[0].evidence).toEqual([{ ...action, calls: "createOrder" }]);
  expect(config.prompt).toContain(action.run ?? action.request ?? "- Create order\n");
});

test("the drafted prompt gives nothing away, and its evidence passes a right program and fails a wrong one", async () => {
  const calling = (verb) => `curl -s -X ${verb} $PDESK_SANDBOX_URL/orders`;
  const { cwd } = await initialised(
    {
      ...ACME,
      "api.js":
        'require("node:http").createServer((_, answer) => answer.end("{}")).listen(process.env.PORT);',
      "good/run.sh": `if [ $1 = create-order ]; then ${calling("POST")}; else ${calling("GET")}; fi`,
      "bad/run.sh": calling("GET"),
    },
    [...FLAGS, "--app", "program"],
  );
  writeFileSync(join(cwd, "api/scenario.yaml"), "reference: ../good\nwrong: ../bad\n", { flag: "a" });
  expect((await pdesk(["check", "./api", "--json"], { cwd })).json()).toMatchObject({
    passed: true,
    warnings: [],
  });
});
