import { expect, test } from "bun:test";
import { appendFileSync, cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "../src/system/http/listen.ts";
import { CHECK_MS, edited, referenceApp } from "./support/parts-desk-apps.ts";
import { folder, PROJECT, pdesk, start, until } from "./support/pdesk.ts";
import { attemptsIn, puppet, unpacking } from "./support/puppet.ts";
import { bundledControl } from "./support/team-room.ts";

const NEW_LINE = "Our own words on signing in.";
const WITHOUT_GRADER = ["grader: parts-desk\n", ""];

/** A working folder that holds `mine/`: a built-in scenario under the name "mine", with these edits to its file. */
function copyOf(id, ...edits) {
  const cwd = folder();
  const mine = join(cwd, "mine");
  cpSync(join(PROJECT, "eval-data", id), mine, { recursive: true });
  edited(mine, ...[[`name: ${id}`, "name: mine"], ...edits].map((edit) => ["scenario.yaml", ...edit]));
  if (id === "parts-desk") appendFileSync(join(mine, "docs/authentication.md"), `\n${NEW_LINE}\n`);
  return cwd;
}

const verdictsOf = ({ checks }) => checks.map(({ status }) => status[0]).join("");
const DRY_RUN = ["--agent", "cmd:true", "--dry-run", "--json"];

test(
  "an edited copy of Parts Desk is graded by run and by check, and its app can be reviewed",
  async () => {
    const cwd = copyOf("parts-desk");
    await using agent = puppet(() => unpacking(referenceApp()));
    const ran = await pdesk(["run", "mine", ...agent.flag, "--arms", "html", "--out", "out"], { cwd });
    const [attempt] = attemptsIn(cwd);
    expect([attempt.status, verdictsOf(attempt)], ran.stderr).toEqual(["pass", "pppppp"]);

    const log = join("out", attempt.log);
    const broken = referenceApp({ broken: "drops-parts" });
    const checked = await pdesk(["check", "mine", broken, "--trial", log, "--json"], { cwd });
    expect([checked.code, checked.json().scenario, verdictsOf(checked.json())]).toEqual([
      1,
      "mine",
      "pfpppp",
    ]);

    await using review = await start(["review", log, "--app", referenceApp(), "--json"], { cwd });
    const [{ url, app }] = review.lines();
    expect((await fetch(app)).status).toBe(200);
    expect(await (await fetch(url)).text()).toContain("Clicks in the page take an order");
  },
  CHECK_MS,
);

test(
  "a copy with no grader key is graded by its mock's grader, also in a Harbor task",
  async () => {
    const cwd = copyOf("parts-desk", WITHOUT_GRADER);
    const port = await freePort();
    const flags = ["--arms", "html", "--port", `${port}`, "--out", "tasks", "--json"];
    const exported = await pdesk(["export", "harbor", "mine", ...flags], { cwd });
    expect(exported.json(), exported.stderr).toMatchObject({ oracle: true, warnings: [] });

    const [task, root] = [join(cwd, "tasks/mine-html"), folder()];
    expect(existsSync(join(task, "environment/sandbox/files/reference"))).toBe(false);
    const env = { ...process.env, HOME: folder(), PDESK_ROOT: root };
    const script = (path) => Bun.spawn([join(task, path)], { env, stdout: "ignore", stderr: "ignore" });
    const sidecar = script("environment/sandbox/start.sh");
    try {
      await until(() => existsSync(join(root, "run/pdesk/ready")));
      expect(await (await fetch(`http://127.0.0.1:${port}/docs/authentication`)).text()).toContain(NEW_LINE);
      await script("solution/solve.sh").exited;
      await script("environment/sandbox/stop.sh").exited;
    } finally {
      sidecar.kill();
      await sidecar.exited;
    }
    await script("tests/test.sh").exited;
    const read = (name) => readFileSync(join(root, "logs/verifier", name), "utf8");
    expect(JSON.parse(read("reward.json")), read("pdesk/grade.json")).toMatchObject({
      reward: 1,
      outcome_6: 1,
    });
  },
  CHECK_MS,
);

test(
  "a copy of the team room has its one arm, its grader, its review page and its oracle",
  async () => {
    const cwd = copyOf("team-room");
    const app = await bundledControl();
    await using agent = puppet(() => unpacking(app));
    const ran = await pdesk(["run", "mine", ...agent.flag, "--out", "out"], { cwd });
    const [attempt] = attemptsIn(cwd);
    expect([attempt.arm, verdictsOf(attempt)], ran.stderr).toEqual(["unassigned", "ppppppppp"]);
    await using review = await start(["review", join("out", attempt.log), "--json"], { cwd });
    expect(await (await fetch(review.lines()[0].url)).text()).toContain("Start the app");
    const exported = await pdesk(["export", "harbor", "mine", "--out", "tasks", "--json"], { cwd });
    expect(exported.json(), exported.stderr).toMatchObject({ oracle: true, tasks: [{ arm: "unassigned" }] });
  },
  CHECK_MS,
);

test("a scenario that has the mock and another task is not given the mock's grader", async () => {
  const cwd = copyOf("parts-desk", WITHOUT_GRADER, ["title: The app gets its own", "title: It lists the"]);
  const { code, stderr } = await pdesk(["check", "mine", referenceApp()], { cwd });
  expect([code, stderr]).toEqual([2, expect.stringContaining("has no grader")]);
});

test.each([
  [
    "parts-desk",
    ["grader: parts-desk", "grader: constructor"],
    "grader names constructor, and pdesk has no such",
  ],
  ["parts-desk", ["mock: parts-desk", "mock: team-room"], "api.mock names team-room, and pdesk has no such"],
  ["parts-desk", ["mock: parts-desk", "command: node api.js"], "judges only apps of the parts-desk mock"],
  ["parts-desk", ["grader: parts-desk", "grader: team-room"], "starts the app with no API"],
  [
    "parts-desk",
    ["outcomes:\n", "outcomes:\n  - { title: More, pages: [a] }\n"],
    "outcomes 1, 2, 3, 4, 5, 6",
  ],
  ["parts-desk", ["    hard: true\n", "    evidence: [{ text: Hi }]\n"], "cannot stand beside grader"],
  ["team-room", ["grader: team-room", "grader: parts-desk"], "judges only apps of the parts-desk mock"],
])("a copy of %s with %j is refused at its line", async (id, edit, words) => {
  const cwd = copyOf(id, edit);
  for (const args of [
    ["check", "mine", folder()],
    ["run", "mine", ...DRY_RUN],
  ]) {
    const { code, stderr } = await pdesk(args, { cwd });
    expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
    expect(stderr).toMatch(/scenario\.yaml\W+(line )?\d+/);
  }
});
