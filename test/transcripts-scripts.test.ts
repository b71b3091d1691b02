import { describe, expect, test } from "bun:test";
import { folder, pdesk } from "./support/pdesk.ts";
import { at, atif, codex, jsonLines, readOne, readRun } from "./support/transcripts.ts";

const { meta, event, counter, reply } = codex;
const row = (seconds, payload) => ({ timestamp: at(seconds), type: "response_item", payload });
const result = (exit_code, output = "") => ({ wall_time_seconds: 0.1, exit_code, output });
const running = { wall_time_seconds: 0.1, session_id: 7, output: "" };
const shown = (status, parts) =>
  [`Script ${status}\nWall time 0.1 seconds\nOutput:\n`, ...parts].map((part) => ({
    type: "input_text",
    text: typeof part === "string" ? part : JSON.stringify(part),
  }));
const script = (seconds, input, parts, status = "completed") => [
  row(seconds, { type: "custom_tool_call", name: "exec", call_id: `s${seconds}`, input }),
  row(seconds + 1, { type: "custom_tool_call_output", call_id: `s${seconds}`, output: shown(status, parts) }),
];
const runs = (cmd) => `text(await tools.exec_command({ cmd: ${JSON.stringify(cmd)} }));`;
const PATCH = "text(await tools.apply_patch(`*** Begin Patch\n*** Update File: a.js\n*** End Patch`));";
const ended = (seconds, command, more) =>
  event(seconds, "item_completed", {
    item: { type: "CommandExecution", id: `e${seconds}`, command, ...more },
  });

async function innerCalls(rows) {
  const { calls, callsKnown } = await readOne(rows);
  const inner = calls.filter(({ tool }) => tool !== "exec" && tool !== "wait");
  return { callsKnown, calls: inner.map(({ input, result }) => `${input}: ${result}`) };
}

describe("the commands in a Codex script", () => {
  const both = [result(2), result(0)];
  test.each([
    ["one after another", runs("make") + runs("ls"), both],
    [
      "indented or labelled",
      runs("make") + runs("ls"),
      [JSON.stringify(both[0], null, 2), `ls: ${JSON.stringify(both[1])}`],
    ],
    [
      "side by side",
      "text(await Promise.allSettled([tools.exec_command({cmd:'make'}), tools.exec_command({'cmd':`ls`})]))",
      [both.map((value) => ({ status: "fulfilled", value }))],
    ],
    ["in a loop", 'for (const cmd of ["make", "ls"]) text(await tools.exec_command({ cmd }));', both],
    [
      "mapped from a list",
      'const all = [["a", "ma" + "ke"], ["b", "ls"]]; text(await Promise.all(all.map(([, cmd]) => tools.exec_command({ cmd }))))',
      [both],
    ],
    [
      "with chosen fields",
      'for (const cmd of ["make", "ls"]) { const { exit_code } = await tools.exec_command({ cmd }); text({ exit_code }) }',
      [{ exit_code: 2 }, { exit_code: 0 }],
    ],
    [
      "answered in text",
      'for (const command of ["make", "ls"]) text(await tools.shell_command({ command }).catch((e) => e));',
      [2, 0].map((code) => `Exit code: ${code}\nWall time: 0.1 seconds\nOutput:\nx`),
    ],
  ])("are calls: %s", async (_name, source, parts) => {
    expect(await innerCalls(script(1, source, parts))).toEqual({
      callsKnown: true,
      calls: ["make: failed", "ls: ok"],
    });
  });

  test("get their ends from a later poll or wait", async () => {
    const rows = [
      script(1, runs("npm test"), [running]),
      script(3, "text(await tools.write_stdin({ session_id: 7 }))", [result(1)]),
      script(5, runs("make"), [], "running with cell ID 4"),
      codex.call(7, "wait", { cell_id: "4" }, shown("completed", [result(2)])),
    ];
    expect(await innerCalls(rows)).toEqual({ callsKnown: true, calls: ["npm test: failed", "make: failed"] });
  });

  test("stop where the script failed", async () => {
    const parts = [result(0), "Script error:\napply_patch verification failed: no such line"];
    const { calls } = await innerCalls(script(1, runs("ls") + PATCH + runs("make"), parts, "failed"));
    expect(calls).toEqual(["ls: ok", "a.js: refused"]);
  });

  test("count once where the rollout records them too, however late", async () => {
    const [request, output] = script(3, runs("ls") + PATCH, [result(0), {}]);
    const rows = [
      script(1, runs("make"), [running]),
      [
        request,
        ended(3, "make", { process_id: "7", exit_code: 2 }),
        ended(4, "ls", { exit_code: 0 }),
        output,
      ],
    ];
    expect(await innerCalls(rows)).toEqual({
      callsKnown: true,
      calls: ["make: failed", "ls: ok", "a.js: ok"],
    });
  });

  test.each([
    ["drops the exit code", 'text((await tools.exec_command({ cmd: "make" })).output)', ['{"exit_code":1}']],
    ["makes its command as it runs", 'text(await tools.exec_command({ cmd: load("next") }))', [result(1)]],
  ])("are not all known if the script %s", async (_name, source, parts) => {
    const rollout = [meta("p"), script(1, source, parts)];
    const { callsKnown, calls } = await innerCalls(rollout);
    expect([callsKnown, calls.includes("make: failed")]).toEqual([false, false]);
    const printed = codex.exec("p", [codex.command("make", 1)], 1);
    expect(await readRun({ rollout, printed })).toMatchObject({ callsKnown: true, calls: [{ exitCode: 1 }] });
  });

  test("are found in ATIF too", async () => {
    const step = atif.call(1, "exec", { input: runs("make") }, { content: shown("completed", [result(2)]) });
    expect((await innerCalls(atif.document([step, atif.reply(3)]))).calls).toEqual(["make: failed"]);
  });
});

test.each([
  ["its result", runs("npm test"), (code, text) => result(code, text), false],
  [
    "its output alone",
    'text((await tools.exec_command({cmd:"npm test"})).output)',
    (_code, text) => text,
    true,
  ],
])(
  "a failure in a script that prints %s is an iteration",
  async (_name, source, print, iterationsLowerBound) => {
    const rows = [
      script(1, source, [print(1, "not ok 1 - adds\n# fail 1\n")]),
      script(3, PATCH, [{}]),
      script(5, source, [print(0, "# fail 0\n")]),
      [counter(6, 1), reply(7), counter(7, 2)],
    ];
    const cwd = folder({ "t.jsonl": jsonLines(rows) });
    const scored = await pdesk(["score", "--transcript", "t.jsonl", "--json"], { cwd });
    expect(scored.json().rows).toMatchObject([{ iterations: 1, iterationsLowerBound }]);
  },
);
