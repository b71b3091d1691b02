import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { transcriptFiles } from "../src/record/transcripts/files.ts";
import { atif, readOne, readRun, savedFiles, turns } from "./support/transcripts.ts";

const { document, prompt, reply, call, totals } = atif;
const delegates = (reference) => call(2, "delegate", {}, { subagent_trajectory_ref: [reference] });
const subagent = document([prompt(3), reply(4)], { session_id: "sub", trajectory_id: "sub" });

test("an ATIF call is bracketed by the neighbouring steps, and a reused id stays unique", async () => {
  const make = (seconds, exit_code) =>
    call(seconds, "bash", { command: "make" }, { content: "", extra: { exit_code } });
  expect(await readOne(document([prompt(0), make(5, 2), make(9, 0), reply(12)]))).toMatchObject({
    files: [{ format: "atif", agent: "made-up", version: "1.0.0" }],
    tokens: turns(3),
    costUsd: null,
    calls: [
      { id: "c1", place: { line: null, step: 2 }, result: "failed", span: [0, 9], spent: 1000 },
      { id: "c1~2", result: "ok", span: [5, 12] },
    ],
  });
});

test.each([
  [
    "Bash",
    { command: "make" },
    "Exit code 1\nno\n\n[error] tool reported failure",
    { kind: "shell", exitCode: 1 },
  ],
  [
    "Edit",
    { file_path: "a" },
    "<tool_use_error>Read it first</tool_use_error>",
    { kind: "edit", result: "refused" },
  ],
  ["exec_command", { cmd: "make" }, "Process exited with code 2\nOutput:\n", { input: "make", exitCode: 2 }],
  ["run_shell_command", { command: "make" }, "Output: no\nExit Code: 3", { exitCode: 3 }],
  ["execute_bash", { command: "make" }, "no\n[Command finished with exit code 4]", { exitCode: 4 }],
  [
    "bash_command",
    { keystrokes: "make\n" },
    "a\n[... output limited to 9 bytes; ",
    { input: "make", result: "unknown", cutShort: true },
  ],
  ["str_replace_editor", { command: "view", path: "a" }, "x", { kind: "look", input: "a" }],
])("knows the wrapped tool %s", async (tool, args, content, expected) => {
  expect((await readOne(document([call(1, tool, args, { content })]))).calls).toMatchObject([expected]);
});

test("final metrics win over steps, and without them a step with none makes a lower bound", async () => {
  const steps = [reply(1), reply(2, { metrics: undefined })];
  expect(await readOne(document(steps, totals(2, { total_cost_usd: 0.2 })))).toMatchObject({
    tokens: turns(2),
    costUsd: 0.2,
  });
  expect((await readOne(document(steps))).tokens).toEqual(turns(1, true));
  expect((await readOne(document(steps.slice(1)))).tokens).toBeNull();
});

test.each([
  ["leave out", 1],
  ["include", 2],
])("a subagent counts once when the final metrics %s it", async (_, total) => {
  const inFile = {
    a: document([prompt(0), delegates({ trajectory_path: "sub/b" })], totals(total)),
    "sub/b": subagent,
  };
  const embedded = document([prompt(0), delegates({ trajectory_id: "sub" })], {
    ...totals(total),
    subagent_trajectories: [subagent],
  });
  for (const run of [
    await readRun(inFile, ["a"]),
    await readRun(inFile),
    await readOne(embedded),
    await readOne(JSON.stringify(embedded, null, 2)),
  ]) {
    expect(run).toMatchObject({ tokens: turns(2), prompts: 1, warnings: [] });
  }
});

test("a continuation is followed, without its copied steps or a loop", async () => {
  const copied = reply(1, { is_copied_context: true, message: "Summary." });
  const files = {
    a: document([reply(1)], { ...totals(1), continued_trajectory_ref: "b" }),
    b: document([copied, reply(5)], { ...totals(2), session_id: "a2", continued_trajectory_ref: "a" }),
  };
  expect(await readRun(files, ["a"])).toMatchObject({ tokens: turns(2), warnings: [] });
});

test.each(["../outside", "https://example.invalid/b.json", "missing"])("does not follow %s", async (path) => {
  const run = await readRun(
    { "run/a": document([delegates({ trajectory_path: path })]), outside: subagent },
    ["run/a"],
  );
  expect(run).toMatchObject({ tokens: turns(1, true), warnings: [expect.stringContaining(path)] });
});

test("lists the files it refers to, but none behind a link that leaves the folder", () => {
  const steps = [delegates({ trajectory_path: "b" }), delegates({ trajectory_path: "link" })];
  using saved = savedFiles({ "run/a": document(steps), "run/b": subagent, outside: subagent });
  const [a, b, link] = ["a", "b", "link"].map((name) => join(saved.folder, "run", name));
  symlinkSync(join(saved.folder, "outside"), link);
  expect(transcriptFiles([a])).toEqual([a, b]);
});

test.each([{ total_cost_usd: 0 }, { total_cost_usd: 0.3, extra: { cost_source: "litellm_estimate" } }])(
  "%j is no stated cost",
  async (cost) => {
    expect((await readOne(document([reply(1)], totals(1, cost)))).costUsd).toBeNull();
  },
);

test("a subagent's steps and the harness's notes neither end a call nor count as prompts", async () => {
  const extra = { is_sidechain: true, agent_id: "x" };
  const note = { ...prompt(5), message: "<subagent_notification>done" };
  const steps = [
    prompt(0),
    call(1, "Agent", {}, { content: "" }),
    { ...prompt(2), extra },
    reply(3, { extra }),
    note,
    reply(9),
  ];
  expect(await readOne(document(steps))).toMatchObject({
    tokens: turns(3),
    prompts: 1,
    waitingMs: 0,
    calls: [{ span: [0, 9] }],
  });
  expect((await readOne(document(steps.toSpliced(2, 2)))).tokens).toEqual(turns(2, true));
});

test("a polled Codex command gets its exit code", async () => {
  const running = call(
    1,
    "exec_command",
    { cmd: "make" },
    { content: "Process running with session ID 7\nOutput:\n" },
  );
  const poll = call(
    4,
    "write_stdin",
    { session_id: 7 },
    { content: "Process exited with code 2\nOutput:\nno" },
  );
  poll.tool_calls[0].tool_call_id = poll.observation.results[0].source_call_id = "c2";
  const { calls } = await readOne(document([prompt(0), running, poll, reply(8)]));
  expect(calls).toMatchObject([{ exitCode: 2, output: "no", span: [0, 8] }, { exitCode: null }]);
});
