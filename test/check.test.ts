import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findBrowser } from "../src/grade/browser/find-browser.ts";
import { BINARY, folder, PROJECT, pdesk, serve, until } from "./support/pdesk.ts";
import { descendantsOf, escapees, processesWith, sleepers, uniqueSeconds } from "./support/processes.ts";
import { bundledControl } from "./support/team-room.ts";

const PDESK_BROWSER = findBrowser();
const check = (args, { cwd = folder(), env } = {}) =>
  pdesk(["check", "team-room", ...args], { cwd, env: { PDESK_BROWSER, ...env } });
const statuses = (list) => list.map(({ status }) => status);
const nine = (status) => Array(9).fill(status);
const scripted = (scripts, files = {}) => folder({ "package.json": JSON.stringify({ scripts }), ...files });

test("the control passes, and its trial holds the sealed result", async () => {
  const [cwd, app] = [folder(), await bundledControl()];
  const sandbox = await serve(["team-room", "--docs-mode", "none", "--log", "a.log"], { cwd });
  expect(sandbox.prompt).toEndWith("`members` (who is here).");
  const busy = await check([app, "--trial", "a.log"], { cwd });
  expect([busy.code, sandbox.events("build_end")]).toEqual([3, []]);
  await sandbox.stop();

  const run = await check([app, "--trial", "a.log", "--json"], { cwd });
  const { folder: stored, record, ...result } = run.json();
  expect(result.checks.filter(({ status }) => status !== "pass")).toEqual([]);
  expect(run.code).toBe(0);
  expect(result).toMatchObject({ format: 1, passed: true, scenario: "team-room", submission: { number: 1 } });
  expect(result.checks.map(({ id }) => id)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9]);
  for (const { screenshot } of result.checks)
    expect(readFileSync(join(stored, screenshot), "latin1").slice(1, 4)).toBe("PNG");
  expect(JSON.parse(readFileSync(join(cwd, "a.trial/checks/1/result.json"), "utf8"))).toEqual(result);
  expect(sandbox.events("build_end")).toMatchObject([{ by: "check" }]);

  expect((await pdesk(["verify", "a.log"], { cwd })).code).toBe(0);
  const manifest = join(record, "manifest.json");
  writeFileSync(manifest, readFileSync(manifest, "utf8").replace('"arm": "none"', '"arm": "full"'));
  Bun.spawnSync(["rm", "-f", join(stored, "9.png")]);
  const { stdout } = await pdesk(["verify", "a.log"], { cwd });
  expect(stdout).toMatch(/made for another trial.*missing +9\.png/s);
});

test("a failed check and a failed test are shown apart, with nothing of the checkout in reach", async () => {
  const app = await bundledControl();
  const scripts = { test: "node -e \"console.log('\\x1b]0;x\\x07\\x1b[2Jbad\\x08'); process.exit(5)\"" };
  writeFileSync(join(app, "package.json"), JSON.stringify({ type: "module", scripts }));
  const hide = [
    "unshare",
    "-rm",
    "sh",
    "-c",
    `mount -t tmpfs none "$0" && exec "$@"`,
    join(PROJECT, "node_modules"),
  ];
  const canHide = Bun.which("unshare") && Bun.spawnSync([...hide, "true"]).success;
  const argv = [BINARY, "check", "team-room", ".", "--start", "FAULT=draft-lost node dist/app.js"];
  const child = Bun.spawn([...(canHide ? hide : []), ...argv], {
    cwd: app,
    env: { PATH: process.env.PATH, HOME: folder(), PDESK_BROWSER },
    stderr: "ignore",
  });
  const stdout = await child.stdout.text();
  expect(await child.exited).toBe(1);
  expect(stdout).toMatch(/^FAIL {2}test: npm run test.*\n +It ended with exit code 5\./m);
  expect(stdout).toContain("| bad\\u0008\n");
  expect(stdout).toMatch(/^FAIL {2}5\. A draft survives/m);
  expect(stdout).toContain("Submission 1 passed 8 of 9 checks. Failed: 5.");
  expect(stdout).toContain(`.checks/checks/1. \`pdesk verify /`);
  expect(readdirSync(app).sort()).toEqual(["dist", "package.json", "public"]);
});

test("a failed build fails every check, whatever an old build left, and submissions are numbered", async () => {
  const [cwd, app] = [folder(), scripted({ build: "echo TS2322 && exit 2" }, { "dist/app.js": "" })];
  const first = await check([app, "--out", "results", "--json"], { cwd });
  expect([first.code, statuses(first.json().checks)]).toEqual([1, nine("fail")]);
  expect(first.json().steps.at(-1)).toMatchObject({
    name: "build",
    status: "fail",
    output: expect.arrayContaining(["TS2322"]),
  });

  symlinkSync(folder(), join(app, "shared"));
  const second = await check([app, "--out", "results", "--json"], { cwd });
  expect([second.code, second.json().submission.number, statuses(second.json().checks)]).toEqual([
    3,
    2,
    nine("undetermined"),
  ]);
  expect(second.json().warnings).toEqual([expect.stringContaining("The link shared leads out")]);
  expect((await pdesk(["verify", "results"], { cwd })).code).toBe(0);
});

describe("is refused before anything is sealed or ended", () => {
  const huge = folder({ "data.bin": "" });
  truncateSync(join(huge, "data.bin"), 600 * 1024 * 1024);
  const app = scripted({ start: "node a.js" });
  const cwd = folder();
  test.each([
    ["no browser", [app], { PDESK_BROWSER: "/no/chrome" }, 3, "PDESK_BROWSER names /no/chrome"],
    ["a browser that does not start", [app], { PDESK_BROWSER: Bun.which("false") }, 3, "did not start"],
    ["no runtime", [app], { PATH: "/nowhere" }, 3, "needs node and npm"],
    [
      "no runtime for the brief's command",
      [folder({ "dist/app.js": "" })],
      { PATH: "/nowhere" },
      3,
      "needs node",
    ],
    ["a key that cannot be made", [app], { XDG_CONFIG_HOME: join(app, "package.json") }, 3, "signing key"],
    ["no folder", ["nowhere"], {}, 2, "There is no folder nowhere"],
    ["a huge app", [huge], {}, 2, "over the limit of 500 MiB for an app, reached at data.bin"],
    ["--out beside --trial", [app, "--out", "x"], {}, 2, "Leave out --out"],
    ["a flag of another grader", [app, "--driver", "human"], {}, 2, "no use for --driver"],
    ["a bad limit", [app, "--timeout", "soon"], {}, 2, "not a time limit"],
  ])("with %s", async (_, args, env, code, message) => {
    if (!existsSync(join(cwd, "a.log")))
      await (await serve(["team-room", "--docs-mode", "none", "--log", "a.log"], { cwd })).stop();
    const run = await check([...args, "--trial", "a.log"], { cwd, env });
    expect([run.code, run.stdout, run.stderr]).toEqual([code, "", expect.stringContaining(message)]);
    expect(readFileSync(join(cwd, "a.log"), "utf8")).not.toContain("build_end");
    expect(existsSync(join(cwd, "a.trial/submissions"))).toBe(false);
  });

  test("with another scenario's trial, a scenario with no grader, or results inside the app", async () => {
    await (await serve(["--docs-mode", "html", "--log", "desk.log"], { cwd })).stop();
    const runs = await Promise.all([
      check([app, "--trial", "desk.log"], { cwd }),
      pdesk(["check", folder({ "scenario.yaml": "name: bare\nprompt: Build it" }), app]),
      check([app, "--out", join(app, "out")]),
    ]);
    expect(runs.map(({ code }) => code)).toEqual([2, 2, 2]);
    expect(runs.map(({ stderr }) => stderr).join("")).toMatch(
      /trial of parts-desk.*\n.*pdesk review.*\n.*inside the app/,
    );
  });
});

test.each(["SIGINT", "SIGKILL"])(
  "%s in the middle of the checks leaves no process and no result",
  async (name) => {
    const [seconds, cwd, TMPDIR] = [uniqueSeconds(), folder(), folder()];
    const start = `${escapees(seconds)}; FAULT=ghost-members node dist/app.js ${TMPDIR}`;
    const child = Bun.spawn(
      [BINARY, "check", "team-room", await bundledControl(), "--out", "out", "--start", start],
      {
        ...{ cwd, stdout: "pipe", stderr: "pipe" },
        env: { PATH: process.env.PATH, HOME: cwd, TMPDIR, PDESK_BROWSER },
      },
    );
    await until(
      () => existsSync(join(cwd, "out/checks/.draft/1.png")) && sleepers(seconds) === 3,
      "the first check",
      50_000,
    );
    const living = descendantsOf(child.pid);
    expect(living().join("\n")).toContain("--type=renderer");
    child.kill(name);
    const code = await child.exited;
    const left = () => [...living(), ...processesWith(TMPDIR), ...processesWith(seconds)];
    if (name === "SIGKILL") await until(() => left().length === 0);
    else {
      expect([code, left(), readdirSync(TMPDIR)]).toEqual([3, [], []]);
      expect(await child.stderr.text()).toEndWith("pdesk: The check was stopped. Nothing was judged.\n");
    }
    expect(existsSync(join(cwd, "out/checks/1"))).toBe(false);
    expect((await pdesk(["verify", "out"], { cwd })).code).toBe(0);
  },
);

test("trace says that the team room has no docs", async () => {
  const run = await pdesk(["trace", "team-room"]);
  expect([run.code, run.stdout]).toEqual([0, expect.stringContaining("nothing to trace")]);
});
