import { beforeAll, expect, test } from "bun:test";
import { cpSync, existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { optionalDependencies, packageManager, version } from "../../package.json";
import { findBrowser } from "../../src/grade/browser/find-browser.ts";
import { barePath } from "../support/agents.ts";
import { CONFINES, folder, PROJECT } from "../support/pdesk.ts";
import { COMMANDS } from "../support/readme.ts";

// A PATH with Node and no Bun.
const NODE = (await Bun.$`node -p process.execPath`.text()).trim();
const tools = folder();
symlinkSync(NODE, join(tools, "node"));
if (CONFINES) symlinkSync(Bun.which("bwrap"), join(tools, "bwrap"));
const PATH = barePath(tools);

const repository = folder();
const prefix = folder();
const PACKAGE = join(prefix, "lib/node_modules/pdesk");
const GLOBAL = join(prefix, "bin/pdesk");
let packed;
let fromGit;

/** With the user's own settings, which say where the registry is. */
async function npm(cwd, ...args) {
  const { stdout, stderr, exitCode } = await Bun.$`npm ${args} --no-audit --no-fund --prefer-offline`
    .cwd(cwd)
    .quiet()
    .nothrow();
  if (exitCode !== 0) throw new Error(`npm ${args.join(" ")}: ${stderr}`);
  return stdout.toString();
}

function launch(argv, { cwd = folder(), ...options } = {}) {
  return Bun.spawn(argv, {
    cwd,
    env: { PATH, HOME: folder(), PDESK_BROWSER: findBrowser() },
    stderr: "pipe",
    ...options,
  });
}

async function run(argv, options) {
  const child = launch(argv, options);
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return { stdout, stderr, code };
}

function expectDemo({ stdout, stderr, code }) {
  expect(code, stderr).toBe(0);
  const { rows, reference } = JSON.parse(stdout);
  expect(rows.map(({ mode }) => mode)).toEqual(["html", "full"]);
  expect([...new Set(reference.checks.map(({ status }) => status))]).toEqual(["pass"]);
}

async function demoFromGit() {
  const cwd = join(folder(), "my project");
  await Bun.write(join(cwd, "package.json"), "{}");
  await npm(cwd, "install", "--ignore-scripts=false", `git+file://${repository}`);
  return run([join(cwd, "node_modules/.bin/pdesk"), "demo", "--json"], { cwd });
}

beforeAll(async () => {
  // A repository of the files as they are now, whether committed or not.
  const names = await Bun.$`git ls-files -z --cached --others --exclude-standard`.cwd(PROJECT).text();
  for (const name of names.split("\0").filter((name) => name && existsSync(join(PROJECT, name))))
    cpSync(join(PROJECT, name), join(repository, name));
  const settings = ["user.name=Test", "user.email=test@example.invalid", "commit.gpgsign=false"].flatMap(
    (each) => ["-c", each],
  );
  await Bun.$`git init -q && git add -A && git ${settings} commit -qm pdesk`.cwd(repository);
  // It runs beside the other tests, and the last one reads its result.
  fromGit = demoFromGit().catch((error) => ({ stderr: error.message }));

  [packed] = JSON.parse(await npm(PROJECT, "pack", "--json", "--dry-run"));
  const line = `${COMMANDS.find((each) => each.startsWith("npm install "))} --no-audit --no-fund --prefer-offline`;
  await Bun.$`bash -c ${`${line} --ignore-scripts --prefix "$0"`} ${prefix}`.cwd(repository).quiet();
}, 600_000);

test("the tarball holds the licence, the source and all of the built-in data, and no more", () => {
  const paths = packed.files.map(({ path }) => path);
  expect([...new Set(paths.map((path) => path.split("/")[0]))].sort()).toEqual([
    "LICENSE",
    "README.md",
    "bin",
    "eval-data",
    "package.json",
    "src",
    "tsconfig.json",
  ]);
  expect(paths.filter((path) => /\.test\.ts$|^bin\/(bench|release)/.test(path))).toEqual([]);
  const data = [...new Bun.Glob("eval-data/**").scanSync({ cwd: repository, dot: true })];
  expect(paths.filter((path) => path.startsWith("eval-data/")).sort()).toEqual(data.sort());
});

test("npm builds with the same Bun as the Makefile", () => {
  expect([...new Set(Object.values(optionalDependencies))]).toEqual([packageManager.replace("bun@", "")]);
});

test("from the tarball, globally and with no install scripts, the first run builds and the demo passes", async () => {
  const first = await run([GLOBAL, "demo", "--json"]);
  expectDemo(first);
  expect(first.stderr).toContain("This happens once");
  expect(await run([GLOBAL, "--version"])).toEqual({ stdout: `${version}\n`, stderr: "", code: 0 });
});

test("the launcher passes on input and the exit code", async () => {
  const stdin = Buffer.from(
    '{"evt":"docs_request","mode":"html","path":"/x","accept":"","format":"html","status":404,"ts":1}\n',
  );
  const scored = await run([GLOBAL, "score", "-", "--json"], { stdin });
  expect(JSON.parse(scored.stdout).rows[0].docs.deadEnds).toBe(1);
  expect((await run([GLOBAL, "nonsense"])).code).toBe(2);
});

test.each([
  ["Ctrl-C, which reaches both processes,", (pid) => process.kill(-pid, "SIGINT")],
  ["SIGTERM to the launcher alone", (pid) => process.kill(pid, "SIGTERM")],
])("%s stops a server in order", async (_, stop) => {
  const cwd = folder();
  const server = launch([GLOBAL, "serve", "--docs-mode", "html", "--port", "0", "--json"], {
    cwd,
    detached: true,
  });
  const { value } = await server.stdout.getReader().read();
  const { url } = JSON.parse(Buffer.from(value).toString().split("\n")[0]);
  expect((await fetch(`${url}/docs/quickstart`)).status).toBe(200);
  stop(server.pid);
  expect(await server.exited).toBe(0);
  await expect(fetch(url)).rejects.toThrow();
});

test.if(CONFINES)(
  "an agent sees the toolchain that pdesk was installed into, but not the reference apps",
  async () => {
    const reference = join(PACKAGE, "eval-data/parts-desk/reference/server.js");
    expect(existsSync(reference)).toBe(true);
    await Bun.write(join(prefix, "lib/node_modules/other/index.js"), "");
    const checks = [{ type: "file-exists", path: "made" }];
    const cwd = folder({
      "corpus.json": JSON.stringify({
        name: "look",
        attempts: 1,
        tasks: [{ id: "look", title: "Look", prompt: "Look.", checks }],
      }),
    });
    const seen = `cmd:p=$(dirname "$(command -v beside)")/../lib/node_modules; test -e $p/other/index.js && ! test -e $p/pdesk/eval-data && touch made`;
    symlinkSync("/bin/true", join(prefix, "bin/beside"));
    const env = { PATH: barePath(join(prefix, "bin"), tools), HOME: folder() };
    const { stderr } = await run(
      [GLOBAL, "run", "--corpus", "corpus.json", "--agent", seen, "--out", "out"],
      { cwd, env },
    );
    expect(JSON.parse(readFileSync(join(cwd, "out/attempts.jsonl"), "utf8")).status, stderr).toBe("pass");
  },
);

test.if(CONFINES)("where the package is read-only, the build goes to the user's cache", async () => {
  rmSync(join(PACKAGE, "dist"), { recursive: true, force: true });
  const HOME = folder();
  const readOnly = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", prefix, prefix];
  const { stdout, stderr } = await run([...readOnly, GLOBAL, "--version"], { env: { PATH, HOME } });
  expect(stdout, stderr).toBe(`${version}\n`);
  expect([...new Bun.Glob("*/*").scanSync(join(HOME, ".cache/pdesk"))]).toEqual([
    expect.stringMatching(/\/pdesk$/),
  ]);
});

test("without its optional packages, it says how to get them", async () => {
  for (const name of ["dist", "node_modules/@oven"])
    rmSync(join(PACKAGE, name), { recursive: true, force: true });
  expect(await run([GLOBAL, "demo"])).toEqual({
    stdout: "",
    stderr: expect.stringContaining("--include=optional"),
    code: 3,
  });
});

test("from a git URL, into a project and with install scripts allowed, the demo passes", async () => {
  expectDemo(await fromGit);
});
