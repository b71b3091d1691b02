import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "../src/system/http/listen.ts";
import { copyOf, NEW_LINE } from "./support/builtin-copies.ts";
import { CHECK_MS, referenceApp } from "./support/parts-desk-apps.ts";
import { folder, pdesk, until } from "./support/pdesk.ts";

const WITHOUT_GRADER = ["grader: parts-desk\n", ""];
const DRY_RUN = ["--agent", "cmd:true", "--dry-run", "--json"];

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
