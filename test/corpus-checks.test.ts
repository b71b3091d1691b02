import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { requireCorpusTools } from "../src/studies/corpus/workspace.ts";
import { NO_ENCLOSURE, UNCONFINED } from "../src/system/process/confinement.ts";
import { attemptAt, judgeWork, loadTask, withEnvironment } from "./support/corpus.ts";
import { folder, until } from "./support/pdesk.ts";
import { descendantsOf } from "./support/processes.ts";

/** A confinement that puts these words before each command. */
function prefixing(words) {
  const confine = (command, bounds) => ({ ...command, argv: [...words(bounds), ...command.argv] });
  return { ...UNCONFINED, enclose: async () => ({ ...NO_ENCLOSURE, confine }) };
}

const start = (fields) => attemptAt(loadTask(fields).task);
const commands = (...lines) => lines.map((command) => ({ type: "command", command }));
const pinned = (files = {}) => Object.keys(files).map((path) => ({ type: "file-unchanged", path }));
const statuses = ({ checks }) => checks.map(({ status }) => status);
const onFile = (path) => [
  { type: "file-exists", path },
  { type: "file-missing", path },
  { type: "file-contains", path, text: "seed" },
  { type: "file-unchanged", path },
];

describe("seeding", () => {
  test("commits every file, whatever the user's git settings say", async () => {
    const home = folder({
      ".gitconfig": "[commit]\ngpgsign = true\n[core]\nautocrlf = true\n[init]\ntemplateDir = ~/template\n",
      ".config/git/ignore": "*\n",
      "template/hooks/pre-commit": "",
    });
    using _ = withEnvironment({
      HOME: home,
      GIT_DIR: join(home, "other"),
      GIT_CONFIG_GLOBAL: `${home}/.gitconfig`,
    });
    const files = { ".gitignore": "*.log\n", "a/b.log": "x\r\n", "go.sh": "#!/bin/sh\necho ran\n" };
    const attempt = await start({ files, expectNoChange: true });
    expect(attempt.sh("git ls-files; git status --porcelain")).toBe(".gitignore\na/b.log\ngo.sh\n");
    expect(attempt.sh("git show HEAD:a/b.log; ./go.sh; git fsck")).toBe("x\r\nran\n");
    expect([join(attempt.root, ".git/hooks"), join(home, "other")].filter(existsSync)).toEqual([]);
  });

  test("gives each attempt the same commit, and nothing of an earlier attempt", async () => {
    const { task } = loadTask({ files: { a: "1" }, expectNoChange: true });
    const first = await attemptAt(task);
    const commit = first.sh("git log --format=%H");
    first.sh("echo 2 > a; git commit -qam work");
    const second = await attemptAt(task);
    expect(second.sh("git diff-index --name-only HEAD; git log --format=%H; git fsck; cat a")).toBe(
      `${commit}1`,
    );
    second.sh("echo 3 > a");
    expect(second.sh("git diff --name-only; git checkout -q .; cat a")).toBe("a\n1");
  });

  test("a missing git, or a check's missing program, is exit 3 before any attempt", () => {
    const { task } = loadTask({ checks: commands("cd . && no-such-tool x") });
    expect(() => requireCorpusTools([task])).toThrow("task one needs no-such-tool");
    using _ = withEnvironment({ PATH: folder() });
    expect(() => requireCorpusTools()).toThrow(expect.objectContaining({ code: "no_git", exitCode: 3 }));
  });
});

describe("file checks: exists, missing, contains, unchanged", () => {
  const outside = folder({ "a.txt": "seed" });
  test.each([
    ["true", "pass fail pass pass", "is a file of 4 bytes"],
    ["rm d/a.txt", "fail pass fail fail", "does not exist"],
    ["echo >> d/a.txt", "pass fail pass fail", "was changed"],
    ["printf SEED > d/a.txt", "pass fail fail fail", 'lacks the text. It has 4 bytes: "SEED"'],
    ["mv d e; ln -s e d", "pass fail pass pass", "is as seeded"],
    ["rm d/a.txt; mkdir d/a.txt", "fail fail fail fail", "is a folder"],
    ["rm d/a.txt; mkfifo d/a.txt", "fail fail fail fail", "not an ordinary file"],
    [`ln -sf ${outside}/a.txt d/a.txt`, "fail fail fail fail", "leaves the workspace"],
    [`rm -r d; ln -s ${outside} d`, "fail fail fail fail", "leaves the workspace"],
    [`rm -r d; ln -s ${folder()} d`, "fail fail fail fail", "leaves the workspace"],
    [
      `cd ..; rm -rf workspace; ln -s ${folder({ "d/a.txt": "seed" })} workspace`,
      "fail fail fail fail",
      "leaves",
    ],
    ["rm d/a.txt; ln -s a.txt d/a.txt", "fail fail fail fail", "leads nowhere"],
    ["dd if=/dev/null of=d/a.txt bs=1048576 seek=50000", "pass fail fail fail", "over the limit"],
  ])("%#: %s", async (work, wanted, observed) => {
    const attempt = await start({ files: { "d/a.txt": "seed" }, checks: onFile("d/a.txt") });
    attempt.sh(work);
    const result = await attempt.judge();
    expect(statuses(result).join(" ")).toBe(wanted);
    expect(result.checks.map((check) => check.observed).join("\n")).toContain(observed);
  });

  test("a name with no ending may be a folder, and one with a slash must be", async () => {
    const checks = ["dist", "dist/", "notes/"].map((path) => ({ type: "file-exists", path }));
    const result = await judgeWork(loadTask({ checks }).task, { "dist/a": "", notes: "" });
    expect(statuses(result)).toEqual(["pass", "pass", "fail"]);
  });
});

test.each([
  ["touch a; mkdir empty; git commit -q --allow-empty -m x; rm -rf .git", "pass", "Every file is as seeded"],
  ["printf 2 > a; git commit -qam hide", "fail", "Changed: a."],
  ["echo x > new.log", "fail", "Added: new.log."],
  ["mkdir -p sub/.git; echo x > sub/.git/x", "fail", "Added: sub/.git/x."],
  ["mv a b; ln -s b a", "fail", "Changed: a. Added: b."],
  ["git rm -q a; git commit -qm gone", "fail", "Removed: a."],
  ["mkfifo pipe", "fail", "Added: pipe."],
])("expectNoChange after `%s`", async (work, status, observed) => {
  const attempt = await start({ files: { a: "1", ".gitignore": "*.log" }, expectNoChange: true });
  attempt.sh(work);
  expect(await attempt.judge()).toMatchObject({
    status,
    checks: [{ observed: expect.stringContaining(observed) }],
  });
});

describe("command checks", () => {
  test("share a copy at the workspace's path, and leave nothing for file checks or the next round", async () => {
    const attempt = await start({
      files: { kept: "seed" },
      checkFiles: { "secret/x": "hidden" },
      checks: [
        ...commands(
          "test ! -e made && touch made && rm kept",
          'test -e made && test "$(cat where)" = "$PWD"',
        ),
        ...commands("grep hidden secret/x && mkdir -p ro/in && chmod 500 ro"),
        { type: "file-missing", path: "made" },
        { type: "file-unchanged", path: "kept" },
      ],
    });
    attempt.sh("pwd -P > where");
    for (const _ of [1, 2]) expect(statuses(await attempt.judge())).toEqual(Array(5).fill("pass"));
    expect(readdirSync(attempt.root).sort()).toEqual([".git", "kept", "where"]);
    expect(readdirSync(dirname(attempt.root))).toEqual(["workspace"]);
  });

  test("are all reported, with both ends of what they printed", async () => {
    const flood = `node -e 'for (let n = 1; n <= 9999; n++) console.log("line " + n, "x".repeat(999)); process.exitCode = 4'`;
    const { checks } = await (
      await start({ checks: commands(flood, "echo why > /dev/stderr; false", "cat /dev/stdin") })
    ).judge();
    expect(checks[0].observed).toMatch(/^Exit code 4\.\nline 1 .*\nline 9999 /s);
    expect(checks[0].observed.length).toBeLessThan(4000);
    expect(checks.slice(1)).toMatchObject([{ observed: "Exit code 1.\nwhy" }, { status: "pass" }]);
  });

  test("get none of the user's variables, and run through the confinement", async () => {
    using _ = withEnvironment({ MADE_UP_TOKEN: "abc", PATH: `.:${process.env.PATH}` });
    const line = `test -z "$MADE_UP_TOKEN" && test "$HOME" != "${process.env.HOME}" && test "$WRAPPED" && ls`;
    const attempt = await start({ files: { ls: "#!/bin/sh\nexit 1" }, checks: commands(line) });
    const writable = [];
    const confinement = prefixing((bounds) => writable.push(...bounds.writable) && ["env", "WRAPPED=1"]);
    expect((await attempt.judge({ confinement })).status).toBe("pass");
    expect(writable).toEqual([attempt.root, expect.stringMatching(/\/home$/)]);
  });

  test.each(["time limit", "interruption"])("leave no process after the %s", async (end) => {
    const file = join(folder(), "pid");
    const command = `(sleep 600 & echo $! > ${file}); sleep 600`;
    const attempt = await start({
      checks: [{ type: "command", command, timeoutMs: end === "time limit" ? 3000 : 50_000 }],
    });
    const stop = new AbortController();
    const judging = attempt.judge({ signal: stop.signal }).catch((reason) => reason);
    const pid = await until(() => existsSync(file) && Number(readFileSync(file, "utf8")));
    const living = descendantsOf(pid);
    expect(living()).toHaveLength(1);
    if (end === "interruption") stop.abort("stopped");
    expect(JSON.stringify(await judging)).toContain(
      end === "time limit" ? "did not end within 3.0s" : "stopped",
    );
    expect(living()).toEqual([]);
    expect(readdirSync(dirname(attempt.root))).toEqual(["workspace"]);
  });

  test("do not run the agent's git hooks or settings, and do see its commits", async () => {
    const sign = join(folder(), "ran");
    const attempt = await start({
      checks: commands("git status && git commit --allow-empty -m check && git log | grep mine"),
    });
    attempt.sh(`git commit -q --allow-empty -m mine; mkdir .git/hooks
      printf '#!/bin/sh\\ntouch ${sign}\\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit
      git config core.fsmonitor "$PWD/.git/hooks/pre-commit; touch ${sign}"`);
    expect((await attempt.judge()).status).toBe("pass");
    expect(existsSync(sign)).toBe(false);
  });

  test("find no link that leaves the workspace, and no pipe to hang on", async () => {
    const outside = folder({ a: "outside" });
    const attempt = await start({
      checkFiles: { "d/a": "x" },
      checks: commands("cat out", "cat pipe", "cat in"),
    });
    attempt.sh(`ln -s ${outside}/a out; ln -s ${outside} d; mkfifo pipe; touch real; ln -s "$PWD/real" in`);
    const result = await attempt.judge();
    expect(statuses(result)).toEqual(["fail", "fail", "pass"]);
    expect(result.flags).toEqual([expect.stringContaining("leave the workspace: d, out")]);
    expect(readFileSync(join(outside, "a"), "utf8")).toBe("outside");
  });

  test.each([
    ["dd if=/dev/null of=big bs=1048576 seek=50000", "over the limit"],
    ["cd ..; rm -rf workspace", "gone"],
  ])("fail after `%s`", async (work, why) => {
    const attempt = await start({ checks: commands("true") });
    attempt.sh(work);
    expect((await attempt.judge()).checks).toMatchObject([
      { status: "fail", observed: expect.stringContaining(why) },
    ]);
  });
});

describe("a fault of the machine", () => {
  test.each([
    ["no-such-tool"],
    ["! no-such-tool 2>/dev/null"],
    ["env A=1 no-such-tool"],
    ["sh check.sh", { "check.sh": "no-such-tool x" }],
    ["npm test", { "package.json": '{"scripts":{"test":"no-such-tool"}}' }],
  ])("is thrown for `%s`", async (...[line, files]) => {
    const judging = (await start({ files, checks: [...commands(line), ...pinned(files)] })).judge();
    await expect(judging).rejects.toMatchObject({ exitCode: 3, code: "no_check_program" });
  });

  test("is thrown where the confinement does not start", async () => {
    const confinement = prefixing(() => ["sh", "-c", "echo no namespaces >&2; exit 1"]);
    const judging = (await start({ checks: commands("true") })).judge({ confinement });
    await expect(judging).rejects.toMatchObject({
      exitCode: 3,
      message: expect.stringContaining("no namespaces"),
    });
  });

  test.each([
    ["sh work.sh", {}, { "work.sh": "no-such-tool" }],
    ["sh work.sh", {}, { "work.sh": "echo 'pdesk: no program sh'; echo 'sh: not found'; exit 127" }],
    ["sh work.sh", { files: { "work.sh": "no-such-tool" }, editable: ["work.sh"] }, {}],
    ["./never-written", {}, {}],
    ["mine() { false; }; mine", {}, {}],
    ["command -v no-such-tool && no-such-tool", {}, {}],
    [
      "npm test",
      { files: { "package.json": '{"scripts":{"test":"lint-it"},"devDependencies":{"lint-it":"1"}}' } },
      {},
    ],
  ])("is not what the agent's own failure is called: %#", async (line, fields, work) => {
    expect((await judgeWork(loadTask({ ...fields, checks: commands(line) }).task, work)).status).toBe("fail");
  });
});
