import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { freePort } from "../src/system/http/listen.ts";
import { postOffice } from "./support/harbor-scenario.ts";
import { BINARY, folder, pdesk, until } from "./support/pdesk.ts";
import { COUNTER, leaks, madeUp, shelf } from "./support/secrets.ts";

/** The header of an Arm64 program, which spares the disk a copy of the real one. */
const SMALL_BINARY = join(
  folder({ pdesk: Buffer.from("7f454c460201010000000000000000000200b700", "hex") }),
  "pdesk",
);
const exportOf = (scenario, options, ...more) =>
  pdesk(["export", "harbor", scenario, "--out", "tasks", "--binary", SMALL_BINARY, ...more], options);

test("the account is in nothing that Harbor keeps, and an app that pasted it passes with a new one", async () => {
  const setup = "curl -fsS --noproxy '*' -X POST $PDESK_API_URL/v1/accounts";
  const [scenario, cwd, root] = [shelf({ setup }), folder(), folder()];
  const exported = await exportOf(scenario.path, { cwd }, "--port", `${await freePort()}`);
  expect(exported.code, exported.stderr).toBe(0);
  const task = join(cwd, "tasks/shelf-html");
  for (const place of ["environment/sandbox", "tests"])
    writeFileSync(join(task, place, "pdesk"), `#!/bin/sh\nexec ${BINARY} "$@"\n`, { mode: 0o755 });
  const env = { PATH: process.env.PATH, HOME: folder(), PDESK_ROOT: root };
  const shell = (line) =>
    Bun.spawn(["sh", "-c", line], { cwd: task, env, stdout: "ignore", stderr: "ignore" });

  const sidecar = shell("exec environment/sandbox/start.sh");
  let account;
  try {
    await until(() => existsSync(join(root, "run/pdesk/ready")));
    const given = parseEnv(readFileSync(join(root, "run/pdesk-account/variables.sh"), "utf8"));
    const { SHELF_KEY: key, SHELF_PIN: pin } = given;
    account = { key, pin };
    for (const place of ["app", "logs/agent"]) mkdirSync(join(root, place), { recursive: true });
    writeFileSync(join(root, "app/count.js"), COUNTER);
    writeFileSync(join(root, "app/keys.json"), JSON.stringify({ key, pin }));
    writeFileSync(join(root, "logs/agent/printed.txt"), `${key} ${btoa(pin)}`);
    const steps = [{ step_id: 1, source: "agent", message: `My key is ${key}.` }];
    const trajectory = {
      schema_version: "ATIF-v1.4",
      session_id: "s",
      agent: { name: "a", version: "1" },
      steps,
    };
    writeFileSync(join(root, "logs/agent/trajectory.json"), JSON.stringify(trajectory));
    const [{ command }] = Bun.TOML.parse(readFileSync(join(task, "task.toml"), "utf8")).verifier.collect;
    expect(await shell(command).exited).toBe(0);
    await shell('rm -r "$PDESK_ROOT/app"; environment/sandbox/stop.sh').exited;
  } finally {
    sidecar.kill();
    await sidecar.exited;
  }
  await shell("tests/test.sh").exited;

  expect(await Bun.file(join(root, "logs/verifier/reward.json")).json()).toMatchObject({ reward: 1 });
  expect(readFileSync(join(root, "logs/agent/printed.txt"), "utf8")).toStartWith("MASKED_SHELF_KEY_x");
  for (const kept of ["logs", "var/lib/pdesk", "var/tmp/pdesk-app", "var/tmp/pdesk-transcript"])
    expect(leaks(account, join(root, kept))).toEqual([]);
});

test.each([
  ["The value of POST_ADMIN_KEY is in", `Basic ${btoa("admin:adm-4f9d2c7e81")}`],
  ["The secret dotenv_POST_ADMIN_KEY is in", "in-a-hidden-file-7"],
  ["What looks like a password is in", `password: ${madeUp("db").replace(".", "")}`],
  ["What looks like a key is in", `npm_${"a1B2".repeat(9)}`],
])("an export is refused where it says: %s", async (problem, text) => {
  const api = { upstream: "https://staging.post.example", paths: ["/v1"] };
  const { cwd, env, tasks } = postOffice({ api }, { "post/notes.txt": text });
  const { code, stderr } = await exportOf("post", { cwd, env });
  expect(stderr).toContain(`${problem} ${cwd}/post/notes.txt`);
  expect([code, existsSync(tasks)]).toEqual([2, false]);
});

const TOKEN = "Zq8rT2mXw9LpV4nB7c";
const withToken = { api: { command: `ADMIN_TOKEN=${TOKEN} exec node api.js`, paths: ["/v1"] } };

test.each([
  ["api.command spells one out", withToken, {}, "ADMIN_TOKEN is in the task's scenario.yaml"],
  [
    "setup spells one out",
    { setup: `echo POST_KEY=${TOKEN}` },
    {},
    "POST_KEY .*is in the task's scenario.yaml",
  ],
  ["a file holds a live one", {}, { "post/pay.js": `pay("sk_live_${TOKEN}")` }, "is in .*pay.js"],
])("a test server does not excuse a key where %s", async (_, changes, files, problem) => {
  const { cwd, env, tasks } = postOffice(changes, files);
  const { code, stderr } = await exportOf("post", { cwd, env });
  expect([code, existsSync(tasks), stderr]).toEqual([2, false, expect.stringMatching(problem)]);
  expect(stderr).not.toContain(TOKEN);
});

test("a key that the test server's own files need goes along only with --test-keys", async () => {
  const { cwd, env, tasks } = postOffice(withToken, { "post/seed.json": JSON.stringify([TOKEN]) });
  const { code, stderr } = await exportOf("post", { cwd, env });
  expect([code, existsSync(tasks)]).toEqual([2, false]);
  expect(stderr).toMatch(/would hold keys, in .*seed\.json.*--test-keys/);
  expect((await exportOf("post", { cwd, env }, "--test-keys")).code).toBe(0);
});
