import { describe, expect, test } from "bun:test";
import { at, codex, readOne, readRun, turns } from "./support/transcripts.ts";

const { meta, event, counter, record, call, reply, exec, command } = codex;
const exited = (code, text = "") =>
  `Chunk ID: a\nWall time: 0.1 seconds\nProcess exited with code ${code}\nOutput:\n${text}`;
const work = [
  call(1, "exec_command", { cmd: "npm test" }, exited(1)),
  counter(2, 1),
  reply(3),
  counter(3, 2),
];
const parent = [meta("p"), event(0, "user_message", { message: "Build it." }), ...work];

describe("a Codex rollout", () => {
  test("follows the running counter, however often it is repeated", async () => {
    expect(await readOne([...parent, counter(3, 2), event(3, "token_count", { info: null })])).toMatchObject({
      tokens: turns(2),
      prompts: 1,
      spentExact: true,
      calls: [{ input: "npm test", result: "failed", exitCode: 1, span: [1, 2], spent: 1000 }],
    });
  });

  test("keeps the searches and pages of the web extension, which a script calls", async () => {
    const web = (id, action) =>
      event(1, "item_completed", { item: { type: "Extension", kind: "web.search", id, action } });
    const { calls } = await readOne([
      meta("p"),
      web("exec-1", { type: "search", query: "acme docs", queries: null }),
      web("exec-2", { type: "openPage", url: "https://docs.acme.example/a" }),
      event(1, "item_completed", { item: { type: "Extension", kind: "clock.sleep", id: "exec-3" } }),
    ]);
    expect(calls).toMatchObject([
      { tool: "web_search", kind: "fetch", input: expect.stringContaining("acme docs"), result: "ok" },
      { tool: "web_search", kind: "fetch", input: "https://docs.acme.example/a" },
    ]);
  });

  test("is cut off if it ends between a reply and its usage", async () => {
    const [request, output] = work[0];
    expect(await readOne([request, counter(1, 1), output, reply(3)])).toMatchObject({
      tokens: turns(1, true),
      cutOff: true,
    });
  });

  test("adds on when the counter starts again", async () => {
    expect((await readOne([meta("p"), counter(1, 5, 5), counter(2, 2, 2), counter(3, 3)])).tokens).toEqual(
      turns(8),
    );
  });

  test("counts a usage record whose snapshot was never written", async () => {
    const rows = [meta("p"), event(0, "task_started"), record(1, "p", 1), counter(2, 1), record(3, "p", 2)];
    expect(await readOne(rows)).toMatchObject({ tokens: turns(2, true), cutOff: true });
  });

  test.each([
    [exited(0, "Process exited with code 9\n"), { result: "ok", exitCode: 0 }],
    [
      "Exit code: 2\nWall time: 0 seconds\nOutput:\nrejected",
      { result: "failed", exitCode: 2, output: "rejected" },
    ],
    ['{"output":"no","metadata":{"exit_code":3}}', { exitCode: 3, output: "no" }],
    [exited(0, "a…12 tokens truncated…b"), { cutShort: true }],
    ["exec command rejected by user", { result: "refused" }],
    ["approval policy is Never; reject command", { result: "refused" }],
    ["aborted by user after 2.0s", { result: "interrupted" }],
  ])("reads the output %j", async (output, expected) => {
    const { calls } = await readOne(call(1, "shell", { command: ["bash", "-lc", "make"] }, output));
    expect(calls).toMatchObject([{ input: "make", ...expected }]);
  });

  test("gives a polled command its ending, and not the poll", async () => {
    const running = "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\nbuilding ";
    const rows = [
      call(1, "exec_command", { cmd: "make" }, running),
      call(5, "write_stdin", { session_id: 7 }, exited(4, "no")),
    ];
    expect((await readOne(rows)).calls).toMatchObject([
      { exitCode: 4, result: "failed", output: "building no", span: [1, 6] },
      { kind: "other", exitCode: null, result: "ok" },
    ]);
  });

  test("a call with an event is one call, and a script's commands are calls", async () => {
    const [request, output] = call(1, "get_doc", { page: "a" }, "Not found");
    const ended = event(1, "mcp_tool_call_end", {
      call_id: "call_1",
      invocation: {},
      result: { Ok: { isError: true } },
    });
    const item = {
      type: "CommandExecution",
      id: "inner",
      command: ["/bin/bash", "-lc", "make"],
      exit_code: 2,
    };
    const [script, done] = call(5, "exec", {}, "Script completed");
    const { calls } = await readOne([
      request,
      ended,
      output,
      script,
      event(6, "item_completed", { item }),
      done,
    ]);
    expect(calls).toMatchObject([
      { kind: "mcp", result: "failed", output: "Not found" },
      { tool: "exec" },
      { kind: "shell", input: "make", exitCode: 2, span: [5, 6] },
    ]);
  });

  test("names the files of a patch", async () => {
    const input = "*** Begin Patch\n*** Add File: a.ts\n+x\n*** Update File: b.ts\n*** End Patch";
    const { calls } = await readOne(call(1, "apply_patch", { input }, "apply_patch verification failed: no"));
    expect(calls).toMatchObject([{ kind: "edit", input: "a.ts\nb.ts", result: "refused" }]);
  });
});

describe("a Codex fork", () => {
  const child = meta("c", { forked_from_id: "p" });

  test.each([
    ["replays its parent", [child, ...parent, counter(9, 5, 3)], 5],
    ["starts from its parent's total", [child, counter(9, 5, 3)], 5],
    ["starts from zero", [child, counter(9, 3, 3)], 3],
  ])("that %s", async (_, fork, alone) => {
    for (const given of [
      ["p", "c"],
      ["c", "p"],
    ]) {
      expect(await readRun({ p: parent, c: fork }, given)).toMatchObject({
        tokens: turns(5),
        calls: [{ id: "call_1" }],
        warnings: [],
      });
    }
    expect(await readOne(fork)).toMatchObject({
      tokens: turns(alone),
      warnings: [expect.stringContaining("inherited")],
    });
  });

  test("a subagent is found beside its parent, even with the same figures, and a person's fork is not", async () => {
    const files = {
      "rollout-p.jsonl": [
        meta("p"),
        call(1, "spawn_agent", {}, '{"agent_id":"s"}'),
        record(2, "p", 1),
        reply(3),
      ],
      "rollout-s.jsonl": [meta("s", { parent_thread_id: "p" }), record(2, "s", 1)],
      "rollout-c.jsonl": [child, counter(9, 7, 7)],
    };
    expect((await readRun(files, ["rollout-p.jsonl"])).tokens).toEqual(turns(2));
    expect((await readOne(files["rollout-p.jsonl"])).tokens).toEqual(turns(1, true));
  });
});

describe("what codex exec prints", () => {
  const first = exec("p", [command(`/bin/bash -lc "echo 'a b'"`, 42)], 2);

  test("has no times until its lines are stamped", async () => {
    expect(await readOne(first)).toMatchObject({
      tokens: turns(2),
      durationMs: null,
      calls: [{ input: "echo 'a b'", exitCode: 42, span: [null, null], spent: null }],
    });
    const stamped = first.map((row, index) => ({ ...row, timestamp: at(index) }));
    expect(await readOne(stamped)).toMatchObject({ durationMs: 3000, calls: [{ span: [1, 2] }] });
  });

  test("runs its total on after a resume, and numbers its items again", async () => {
    const { tokens, calls } = await readRun({ a: first, copy: first, b: exec("p", [command("make", 0)], 3) });
    expect(tokens).toEqual(turns(3));
    expect(calls.map(({ exitCode }) => exitCode)).toEqual([42, 0]);
    expect(calls[0].id).not.toBe(calls[1].id);
  });

  test("gives way to the rollouts of the same threads", async () => {
    const fork = [meta("c", { forked_from_id: "p" }), counter(9, 3)];
    const run = await readRun({ a: first, b: exec("c", [], 3), parent, fork });
    expect(run).toMatchObject({ tokens: turns(3), calls: [{ id: "call_1" }] });
  });

  test("has no tokens when killed", async () => {
    expect(await readOne(first.slice(0, -1))).toMatchObject({ tokens: null, cutOff: true });
  });

  test("a server left running does not cut the run off", async () => {
    const server = { type: "item.started", item: { id: "item_9", ...command("npm start", null) } };
    const run = await readOne(first.toSpliced(3, 0, server));
    expect(run).toMatchObject({ cutOff: false, calls: [{}, { background: true, result: "unknown" }] });
  });
});
