import { beforeAll, expect, test } from "bun:test";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { freePort } from "../src/system/http/listen.ts";
import { harborJob } from "./support/harbor-job.ts";
import { postOffice } from "./support/harbor-scenario.ts";
import { BINARY, folder, pdesk, until } from "./support/pdesk.ts";
import { COUNT_TASK, postSuite, SORT_TASK } from "./support/suite.ts";

/** The header of an Arm64 program, which spares the disk a copy of the real one. */
const ARM_HEADER = Buffer.from("7f454c46020101000000000000000000" + "0200b700", "hex");
const SMALL_BINARY = join(folder({ pdesk: ARM_HEADER }), "pdesk");
const exportOf = ({ cwd, env }, ...more) =>
  pdesk(["export", "harbor", "post", "--out", "tasks", "--binary", SMALL_BINARY, ...more], { cwd, env });
/** Never called: an export only writes it down. */
const STAGING = { upstream: "https://staging.post.example", paths: ["/v1"] };
const LIVE_KEY = ["sk", "live", "4eC39HqLyjWDarjt"].join("_");
const filesIn = (cwd) => [...new Bun.Glob("**").scanSync({ cwd, dot: true })].sort();

const own = postOffice({}, { "post/seed.txt": LIVE_KEY.replace("live", "test") });
const text = (path) => readFileSync(join(own.tasks, path), "utf8");
let exported, url;
beforeAll(async () => {
  const port = await freePort();
  url = `http://127.0.0.1:${port}`;
  exported = await exportOf(own, "--test-keys", "--env", "POST_ADMIN_KEY", "--port", `${port}`, "--json");
});

test("each arm gets a task, with one instruction but for a declared hint, and the MCP only where it is on", () => {
  expect(exported.json(), exported.stderr).toMatchObject({
    format: 1,
    oracle: true,
    variables: ["POST_ADMIN_KEY"],
  });
  expect(readdirSync(own.tasks).sort()).toEqual(["post-hinted", "post-html", "post-html_mcp"]);
  const [html, mcp, hinted] = ["html", "html_mcp", "hinted"].map((arm) => ({
    instruction: text(`post-${arm}/instruction.md`),
    ...Bun.TOML.parse(text(`post-${arm}/task.toml`)),
  }));
  expect(html.instruction).toMatch(new RegExp(`^List my parcels, from ${url}\\..*POST_URL.*POST_KEY`, "s"));
  expect(mcp.instruction).toBe(html.instruction);
  expect(hinted.instruction.replace("Start at the index.\n\n", "")).toBe(html.instruction);
  expect([html, mcp].map(({ environment }) => environment.mcp_servers)).toEqual([
    [],
    [{ name: "docs", transport: "streamable-http", url: `${url}/mcp` }],
  ]);
  expect([html, hinted].map(({ environment }) => environment.env.TONE)).toEqual([undefined, "dry"]);
  expect(text("post-html/tests/Dockerfile")).toStartWith("FROM --platform=linux/arm64 node:");
});

test("the agent's image gets no file, and no file gets a secret or a path of this machine", () => {
  expect(text("post-html/environment/Dockerfile")).not.toMatch(/^(COPY|ADD)/m);
  const { environment, verifier } = Bun.TOML.parse(text("post-html/task.toml"));
  expect(verifier.environment_mode).toBe("separate");
  expect(Object.keys(verifier.env)).toEqual(["POST_ADMIN_KEY"]);
  expect(environment.env).not.toHaveProperty("POST_ADMIN_KEY");
  expect(filesIn(join(own.tasks, "post-html/environment/sandbox/files"))).toEqual([
    "docs/index.md",
    "docs/parcels.md",
    "post/api.js",
    "post/scenario.yaml",
    "post/seed.txt",
  ]);
  for (const file of filesIn(own.tasks))
    for (const kept of [own.env.POST_ADMIN_KEY, "in-a-hidden-file", own.cwd])
      expect(text(file)).not.toContain(kept);
});

/** Runs a task's scripts as Harbor would, with `work` in the agent's place. */
async function trial(task, work, tasks = own.tasks) {
  const root = folder();
  const env = { PATH: process.env.PATH, HOME: folder(), PDESK_ROOT: root };
  const script = (path, more) =>
    Bun.spawn([join(tasks, task, path)], {
      env: { ...env, ...more },
      stdout: "ignore",
      stderr: "ignore",
    });
  for (const place of ["environment/sandbox", "tests"])
    writeFileSync(join(tasks, task, place, "pdesk"), `#!/bin/sh\nexec ${BINARY} "$@"\n`, { mode: 0o755 });
  const sidecar = script("environment/sandbox/start.sh", own.env);
  try {
    await until(() => existsSync(join(root, "run/pdesk/ready")));
    await work({ root, solve: () => script("solution/solve.sh").exited });
    await script("environment/sandbox/stop.sh").exited;
  } finally {
    sidecar.kill();
    await sidecar.exited;
  }
  await script("tests/test.sh", own.env).exited;
  const read = (name) =>
    Bun.file(join(root, "logs/verifier", name))
      .json()
      .catch(() => null);
  return { reward: await read("reward.json"), grade: await read("pdesk/grade.json"), root };
}

test("run directly, the scripts give the oracle 1, with the docs' folder gone from this machine", async () => {
  rmSync(join(own.cwd, "docs"), { recursive: true });
  const { reward, root } = await trial("post-html_mcp", async ({ root, solve }) => {
    expect(await (await fetch(`${url}/docs/parcels`)).text()).toContain("bearer token");
    expect(readFileSync(join(root, "run/pdesk-account/variables.sh"), "utf8")).toMatch(
      /^export POST_KEY=key-/m,
    );
    await solve();
    symlinkSync("/bin/sh", join(root, "app/leaves-the-folder"));
    const [{ command }] = Bun.TOML.parse(text("post-html_mcp/task.toml")).verifier.collect;
    await Bun.spawn(["sh", "-c", command], { env: { PATH: process.env.PATH, PDESK_ROOT: root } }).exited;
    rmSync(join(root, "app"), { recursive: true });
  });
  expect(reward).toEqual({ reward: 1, undetermined: 0, outcome_1: 1, mcp_connected: 0 });
  const cwd = join(root, "logs/verifier/pdesk");
  expect((await pdesk(["verify", "trial.log", "--key", "public-key.pem"], { cwd })).code).toBe(0);
  expect(readFileSync(join(cwd, "trial.trial/docs.jsonl"), "utf8")).toContain("bearer token");
});

test("a wrong app gets 0, a 429 spoils nothing, and an app that did not arrive whole is undetermined", async () => {
  const wrong = await trial("post-html", ({ root }) => {
    mkdirSync(join(root, "app"));
    writeFileSync(join(root, "app/list.js"), own.app.replace("parcels", "letters"));
  });
  expect(wrong.reward).toEqual({ reward: 0, undetermined: 0, outcome_1: 0 });
  const limited = await trial("post-html", ({ solve }) => Promise.all([fetch(`${url}/v1/busy`), solve()]));
  expect(limited).toMatchObject({ reward: { reward: 1 }, grade: { status: "pass" } });
  const lost = await trial("post-html", ({ root }) => mkdirSync(join(root, "app")));
  expect(lost).toMatchObject({
    reward: { undetermined: 1 },
    grade: { reason: "Harbor did not collect the app." },
  });
  const cut = await trial("post-html", ({ root }) =>
    Bun.write(join(root, "var/tmp/pdesk-app/app.tgz"), Bun.gzipSync("a".repeat(9000)).slice(0, 30)),
  );
  expect(cut).toMatchObject({
    reward: { undetermined: 1 },
    grade: { reason: "The app's archive could not be unpacked." },
  });
});

test.each([
  ["is on this machine", { api: { upstream: "http://localhost:9", paths: ["/v1"] } }, {}],
  ["uses ./.env, which would stay", { setup: ". ./.env; echo A=b" }, {}],
  ["uses ../make.sh, which would stay", { setup: "sh ../make.sh" }, { "make.sh": "" }],
  [
    "meanwhile runs docker",
    {
      outcomes: [{ title: "One", evidence: [{ press: "Send", meanwhile: "docker stop db", text: "Sent" }] }],
    },
    {},
  ],
  ["api.command runs docker", { api: { command: "cd api && docker compose up", paths: ["/v1"] } }, {}],
  [
    "The POST_KEY that setup prints is in the task's scenario.yaml",
    { api: STAGING, setup: "echo POST_KEY=staging-7c1e90d2" },
    {},
  ],
  ["What looks like a key is in", { api: STAGING }, { "post/keys.txt": LIVE_KEY }],
  [
    "The value of SEARCH_KEY is in",
    { arms: [{ name: "paid", env: { SEARCH_KEY: "srch-91d0e77ab2" } }] },
    { "post/scenario.yaml.bak": "SEARCH_KEY: srch-91d0e77ab2" },
  ],
  ["The value of POST_ADMIN_KEY is in", {}, { "post/notes.txt": "key: adm-4f9d2c7e81" }],
  [
    "would not be the same in a container",
    { outcomes: [{ title: "One", pages: ["parcels.md"], evidence: [{ script: "judge.ts" }] }] },
    { "post/judge.ts": 'export { default } from "../shared.ts";', "shared.ts": "export default () => {};" },
  ],
  ["tasks is not an empty folder", {}, { "tasks/mine.txt": "" }],
])("nothing is written where it says: %s", async (problem, changes, files) => {
  const scenario = postOffice(changes, files);
  const before = filesIn(scenario.cwd);
  const { code, stderr } = await exportOf(scenario);
  expect(stderr).toContain(problem);
  expect(code).toBe(2);
  expect(filesIn(scenario.cwd)).toEqual(before);
});

test("a server that needs what stays behind is found out, and tasks are kept out of the docs", async () => {
  const scenario = postOffice({}, { "post/api.js": 'require("db");', "post/node_modules/db.js": "" });
  const { code, stderr } = await exportOf(scenario);
  expect(stderr).toMatch(/API command.*without hidden files, node_modules/s);
  expect([code, existsSync(scenario.tasks)]).toEqual([3, false]);
  const among = await pdesk(["export", "harbor", "post", "--out", "docs/tasks"], scenario);
  expect(among.stderr).toContain("docs, which the scenario reads");
});

test("an arm's secret becomes a template, the docs' example key may go along, and doubts are pointed out", async () => {
  const scenario = postOffice(
    {
      api: STAGING,
      setup: "node account.js http://localhost:9",
      arms: ["html", { name: "paid", env: { SEARCH_KEY: "srch-91d0e77ab2" } }],
    },
    {
      "post/account.js": `process.env.POST_ADMIN_KEY && console.log("POST_KEY=${LIVE_KEY}");`,
      "docs/keys.md": `# Keys\n\nAnyone may try ${LIVE_KEY}.\n`,
    },
  );
  const { json, stderr } = await exportOf(scenario, "--json");
  expect(stderr).toContain("commands use POST_ADMIN_KEY");
  expect(stderr).toContain("This machine is named in setup");
  expect(json().variables).toEqual(["POST_PAID_SEARCH_KEY"]);
  for (const file of filesIn(scenario.tasks))
    expect(readFileSync(join(scenario.tasks, file), "utf8")).not.toContain("srch-91d0");
});

test("a value for --env and a binary for another system are refused", async () => {
  const scenario = postOffice({}, { mac: Buffer.from("cffaedfe".repeat(8), "hex") });
  const typed = await exportOf(scenario, "--env", "KEY=hunter2hunter2");
  expect([typed.code, typed.stderr.includes("hunter2")]).toEqual([2, false]);
  const other = await pdesk(["export", "harbor", "post", "--out", "tasks", "--binary", "mac"], scenario);
  expect(other.stderr).toContain("mac is not a Linux program");
});

test.each([
  ["a list", {}, {}],
  [
    "a folder",
    { tasks: "all" },
    {
      "all/sort/task.yaml": JSON.stringify({
        ...SORT_TASK,
        reference: "../../apps/sorted",
        wrong: "../../apps/unsorted",
      }),
      "all/count/task.yaml": JSON.stringify(COUNT_TASK),
    },
  ],
])(
  "a suite that is %s gives a task for each task and arm, which begins with its starter",
  async (_, changes, files) => {
    const cwd = postSuite(
      { ...changes, arms: ["html", "none"] },
      { ...files, "shop/.gitignore": ".env", "shop/.env": "A=b" },
    );
    const [tasks, port] = [join(cwd, "tasks"), await freePort()];
    const { json, stderr } = await exportOf({ cwd }, "--port", `${port}`, "--json");
    expect(json(), stderr).toMatchObject({
      oracle: false,
      warnings: [expect.stringContaining("count names no `reference`")],
    });
    expect(readdirSync(tasks).sort()).toEqual([
      "post-count-html",
      "post-count-none",
      "post-sort-html",
      "post-sort-none",
    ]);
    const starter = join(tasks, "post-sort-html/environment/starter");
    expect(filesIn(starter)).toEqual([".gitignore", "label.js", "package.json", "test/label.test.js"]);
    expect(filesIn(tasks).filter((file) => /sort\.js$|\.env$/.test(file))).toEqual(
      ["html", "none"].map((arm) => `post-sort-${arm}/solution/app/sort.js`),
    );

    const work = async ({ root, solve }) => {
      const app = join(root, "app");
      cpSync(starter, app, { recursive: true });
      const [, steps] = readFileSync(join(starter, "../Dockerfile"), "utf8")
        .replaceAll("\\\n", "")
        .split("COPY starter/ /app/");
      for (const step of steps.match(/(?<=^RUN ).*/gm))
        expect(
          Bun.spawnSync(step.startsWith("[") ? JSON.parse(step) : ["sh", "-c", step], { cwd: app }).exitCode,
        ).toBe(0);
      await solve();
      expect(Bun.spawnSync(["git", "status", "--porcelain"], { cwd: app }).stdout.toString()).toBe(
        "?? sort.js\n",
      );
    };
    const { reward, root } = await trial("post-sort-html", work, tasks);
    expect(reward).toMatchObject({ reward: 1, outcome_3: 1 });
    expect(
      readFileSync(join(root, "logs/verifier/pdesk/trial.trial/submissions/1/changes.diff"), "utf8"),
    ).toContain("+++ b/sort.js");

    const collected = {
      "artifacts/var/lib/pdesk/pdesk-task.json": readFileSync(
        join(root, "var/lib/pdesk/pdesk-task.json"),
        "utf8",
      ),
    };
    const job = harborJob([
      { task: "pdesk/post-sort-html", rewards: { reward: 1 }, files: collected },
      { task: "pdesk/post-count-html", rewards: { reward: 0 } },
    ]);
    expect((await pdesk(["report", job, "--json"])).json().arms).toMatchObject([
      {
        name: "html",
        tasks: [
          { task: "count", passes: 0 },
          { task: "sort", passes: 1 },
        ],
      },
    ]);
  },
);
