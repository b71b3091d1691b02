import { expect, test } from "bun:test";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { barePath, filesShowing, filesUnder, programs, runTasks, task } from "./support/agents.ts";
import { BINARY, folder, PROJECT, until, withRights } from "./support/pdesk.ts";
import { escapees, sleepers, uniqueSeconds } from "./support/processes.ts";

const one = [task("one")];
const MACHINES = [
  ["as confined as can be", []],
  ["unconfined", ["--unconfined"]],
];

test.concurrent.each([
  ["cursor", 2, "Use claude, codex, gemini, opencode, copilot"],
  ["cmd: ", 2, "names no command"],
  ["claude", 3, "npm install"],
  ["acp:no-such-adapter --flag", 3, "no-such-adapter"],
  ["cmd:./missing.sh", 3, "does not exist"],
  ["cmd:./plain.sh", 3, "chmod +x"],
])("--agent %j is exit %d", async (agent, exit, words) => {
  const { code, stderr } = await runTasks(agent, one, {
    cwd: folder({ "plain.sh": "true" }),
    args: ["--env", `PATH=${folder()}`],
  });
  expect([code, stderr]).toEqual([exit, expect.stringContaining(words)]);
});

test.concurrent("a command gets the prompt, the listed variables and the user's registry, and nothing else", async () => {
  const npmrc =
    "registry=http://packages.test/\n//packages.test/:_authToken=install-123456\n//public.test/:_authToken=publish-123456\nprefix=/elsewhere\n";
  const command =
    'cmd:cat /dev/stdin > made; env > env; cp ~/.npmrc npmrc; sh -lc "command -v own-tool" > tool; echo to-stderr > /dev/stderr';
  const tools = programs({ "own-tool": "" });
  const env = {
    PATH: barePath(tools),
    UNLISTED: "x",
    OPENAI_API_KEY: "x",
    ANTHROPIC_BASE_URL: "http://gateway.test",
    ANTHROPIC_AUTH_TOKEN: "gateway-123456",
  };
  const home = folder({ ".npmrc": npmrc });
  const { attempts, fileOf, out } = await runTasks(command, one, {
    home,
    env,
    args: ["--model", "big", "--env", "EXTRA=yes"],
  });
  const read = (name) => fileOf(attempts[0], name);

  expect(attempts).toMatchObject([{ status: "pass", claim: "done", tokens: null }]);
  expect(read("made")).toStartWith("Do one.");
  expect(read("env").split("\n")).toEqual(
    expect.arrayContaining(["PDESK_MODEL=big", "EXTRA=yes", "ANTHROPIC_BASE_URL=http://gateway.test"]),
  );
  expect(read("env")).not.toMatch(new RegExp(`UNLISTED|OPENAI|HOME=${home}\n`));
  expect(read("npmrc").trim()).toBe(
    "registry=http://packages.test/\n//packages.test/:_authToken=MASKED_package_login_x_",
  );
  expect([read("tool"), read("stderr.txt")]).toEqual([`${tools}/own-tool\n`, "to-stderr\n"]);
  expect(filesShowing(out, "gateway-123456")).toEqual([]);
});

test.concurrent.each(MACHINES)(
  "the first line names the user's files, and the rest the workspace's (%s)",
  async (_, args) => {
    const cwd = programs({
      "my agent/run.sh": '#!/bin/sh\ncat "$(dirname "$0")/beside" "$1" > made\n',
      "my agent/beside": "1",
      "data/given": "2",
      "later.sh": "echo user >> made",
      stale: "",
    });
    const tasks = [
      task("one", {
        files: { "later.sh": "echo 3 >> made", stale: "" },
        checks: [
          { type: "file-contains", path: "made", text: "123" },
          { type: "file-missing", path: "stale" },
        ],
      }),
    ];
    const { attempts, stderr } = await runTasks(
      "cmd:'./my agent/run.sh' ./data/given && rm ./stale\nsh later.sh",
      tasks,
      { cwd, args },
    );
    expect(attempts, stderr).toMatchObject([{ status: "pass" }]);
    expect(existsSync(join(cwd, "stale"))).toBe(true);
  },
);

test.concurrent("the search provider's key reaches no agent, by any name", async () => {
  const env = { PARALLEL_API_KEY: "provider-key-123" };
  for (const flag of ["PARALLEL_API_KEY", "OTHER=Bearer provider-key-123"]) {
    const { code, stderr } = await runTasks("cmd:true", one, { env, args: ["--env", flag] });
    expect([code, stderr]).toEqual([2, expect.stringContaining(`--env ${flag.split("=")[0]} would give`)]);
  }
  const home = folder({ ".npmrc": "note=$".concat("{PARALLEL_API_KEY}") });
  const { attempts, fileOf } = await runTasks("cmd:env > made", one, { env, home });
  expect(fileOf(attempts[0], "made")).toMatch(/^(?!.*PARALLEL).*HOME=/s);
});

const row = (fields) => `echo '${JSON.stringify({ session_id: "s", ...fields })}'`;
const usage = { input_tokens: 40, output_tokens: 2 };

test.concurrent.each([
  ["exit 1", { status: "fail", claim: "failed" }],
  ["echo 'curl: connection refused, HTTP 429, quota' >&2; exit 7", { status: "fail" }],
  ["echo 'API Error: 429'; echo 2 tests failed; exit 1", { status: "fail" }],
  ["touch made; echo 'API Error: 429'", { status: "pass" }],
  ["true; no-such-tool", { status: "fail" }],
  [
    "touch half; echo 'API Error: 429' >&2; exit 1",
    { status: "undetermined", reason: expect.stringContaining("API Error: 429") },
  ],
  ["touch half; exit 75", { status: "undetermined" }],
  ["touch made; exit 75", { status: "pass" }],
  ["echo the VPN is down; exit 75", { status: "void", reason: expect.stringContaining("the VPN is down") }],
  ["./broken.sh", { status: "void", reason: expect.stringContaining("no-such-runtime") }],
  [`touch made; ${row({ type: "result", subtype: "success", usage })}`, { status: "pass", tokens: 42 }],
  [
    row({ type: "result", subtype: "success", is_error: true, api_error_status: 502, usage }),
    { status: "void" },
  ],
])("cmd:%s", async (command, attempt) => {
  const cwd = programs({ "broken.sh": "#!/usr/bin/env no-such-runtime\n" });
  expect((await runTasks(`cmd:${command}`, one, { cwd })).attempts[0]).toMatchObject(attempt);
});

test.concurrent("when time runs out, a command that has shown no life is undetermined and one that has worked has failed", async () => {
  const tasks = [task("one", { timeoutMs: 1000 })];
  const [idle, busy] = await Promise.all(
    ["sleep 100", "touch half; sleep 100"].map((line) => runTasks(`cmd:${line}`, tasks)),
  );
  expect(idle.attempts).toMatchObject([
    { status: "undetermined", reason: expect.stringContaining("nothing printed") },
  ]);
  expect(busy.attempts.at(-1)).toMatchObject({ status: "fail", timedOut: true });
});

test.concurrent("a flood of output is cut", async () => {
  const { attempts, out } = await runTasks("cmd:yes $(seq 100) | head -c 40000000; touch made", one);
  expect(attempts).toMatchObject([{ status: "pass" }]);
  expect(Math.max(...filesUnder(out).map((path) => statSync(path).size))).toBeWithin(8e6, 9e6);
});

test.concurrent.each(MACHINES)(
  "no descendant outlives a run, an interrupt or a kill of pdesk (%s)",
  async (_, args) => {
    const ended = uniqueSeconds();
    expect((await runTasks(`cmd:${escapees(ended)}; touch made`, one, { args })).code).toBe(0);
    expect(sleepers(ended)).toBe(0);

    for (const signal of ["SIGINT", "SIGKILL"]) {
      const seconds = uniqueSeconds();
      const cwd = folder({ "c.json": JSON.stringify({ name: "c", attempts: 1, tasks: one }) });
      const agent = `cmd:env; ${escapees(seconds)}; sleep ${seconds}`;
      const words = withRights(["run", "--corpus", "c.json", "--agent", agent, "--out", "out", ...args]);
      const child = Bun.spawn([BINARY, ...words], {
        cwd,
        env: { PATH: barePath(), HOME: folder(), ANTHROPIC_AUTH_TOKEN: "gateway-123456" },
        stdio: ["ignore", "ignore", "ignore"],
      });
      await until(() => sleepers(seconds) === 4);
      child.kill(signal);
      await child.exited;
      await until(() => sleepers(seconds) === 0);
      expect(filesShowing(join(cwd, "out"), "gateway-123456")).toEqual([]);
    }
  },
);

const adapter = () => folder({ "adapter.cjs": readFileSync(join(PROJECT, "test/support/acp-agent.cjs")) });
const ACP = `acp:${process.execPath} adapter.cjs`;

test.concurrent("an ACP agent is logged in, given its model and its leave, and stopped if it lingers", async () => {
  const tasks = ["prompt", "lingering", "crashing"].map((id) => task(id));
  const { of, fileOf, stderr } = await runTasks(ACP, tasks, { cwd: adapter(), args: ["--model", "large"] });
  expect([...of("prompt"), ...of("lingering")], stderr).toMatchObject(
    Array(2).fill({ status: "pass", claim: "done", tokens: 77 }),
  );
  expect(of("crashing")).toMatchObject([{ status: "pass", claim: null, tokens: null }]);
  expect(JSON.parse(fileOf(of("prompt")[0], "made"))).toEqual({ login: "api-key", model: "large" });
  const capture = Bun.JSONL.parse(fileOf(of("prompt")[0], "printed.jsonl"));
  expect(capture.map(({ method }) => method)).toContain("session/prompt");
  expect(capture.filter(({ timestamp }) => !Date.parse(timestamp))).toEqual([]);
});

test.concurrent("an ACP agent that refuses the model, or is none, stops the run before the first trial", async () => {
  const refusing = await runTasks(ACP, one, { cwd: adapter(), args: ["--model", "huge"] });
  expect([refusing.code, refusing.attempts, refusing.stderr]).toEqual([
    3,
    [],
    expect.stringContaining("Unknown value huge"),
  ]);
  const other = await runTasks("acp:echo usage: other things", one);
  expect([other.code, other.stderr]).toEqual([3, expect.stringContaining("usage: other things")]);
});
