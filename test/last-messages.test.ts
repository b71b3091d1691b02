import { expect, test } from "bun:test";
import { join } from "node:path";
import { trialReaders } from "../src/record/trial-reader.ts";
import { acp, at, atif, claude, codex, gemini, readOne, readRun, savedFiles } from "./support/transcripts.ts";

const text = (words) => [{ type: "text", text: words }];
const says = (seconds, words, more) => claude.reply(seconds, more, text(words));
const item = (words) => ({ type: "agent_message", text: words });
const rolled = (seconds, words) => ({
  ...codex.reply(seconds),
  payload: { type: "message", role: "assistant", content: [{ type: "output_text", text: words }] },
});
const piece = (content) => ({ type: "message", role: "assistant", content, delta: true });
const chunk = (words, more) => acp.update("agent_message_chunk", { content: text(words)[0], ...more });
const SIDE = { isSidechain: true };

const SESSION = [
  claude.prompt(0),
  says(1, "Looking."),
  claude.call(2, "Bash", { command: "ls" }, "a"),
  says(4, "One"),
  says(5, "A subagent's.", SIDE),
  claude.prompt(6, "More."),
  says(7, "Two"),
];

test.each([
  ["Claude Code's session", SESSION],
  [
    "Claude Code's stream",
    [
      claude.streamed([says(1, "Looking."), says(4, "One"), says(5, "A subagent's.", SIDE)]),
      claude.result(1),
      claude.result(2, { result: "Two" }),
      claude.result(2, { is_error: true, result: "API Error: 500" }),
    ],
  ],
  [
    "a Codex rollout",
    [
      codex.meta("t"),
      codex.event(1, "user_message", { message: "Build it." }),
      rolled(2, "Looking."),
      rolled(3, "One"),
      codex.event(4, "user_message", { message: "More." }),
      codex.event(5, "task_complete", { last_agent_message: "Two" }),
    ],
  ],
  [
    "codex exec",
    [
      codex.exec("t", [item("Looking."), item("One"), { type: "reasoning", text: "Hm." }], 1),
      codex.exec("t", [item("Two")], 2),
    ],
  ],
  [
    "a Gemini CLI session",
    [
      gemini.header(),
      gemini.prompt(0),
      gemini.reply(1, { content: "Looking." }),
      gemini.reply(2, { content: "One" }),
      gemini.prompt(3),
      gemini.reply(4, { content: "Two" }),
      { $set: { messages: [gemini.prompt(0), gemini.reply(1, { content: "Looking." })] } },
    ],
  ],
  [
    "Gemini CLI's stream and summary",
    [
      { type: "init", session_id: "g1", timestamp: at(0) },
      piece("Looking."),
      { type: "tool_use", tool_id: "c", tool_name: "glob", parameters: {} },
      piece("O"),
      piece("ne"),
      gemini.result(3, 1),
      { response: "Two", stats: { models: {} } },
    ],
  ],
  [
    "ACP",
    [
      acp.prompt(1),
      chunk("Looking."),
      acp.update("tool_call", { toolCallId: "c", status: "completed" }),
      chunk("O"),
      chunk("A subagent's.", { _meta: { claudeCode: { parentToolUseId: "c" } } }),
      acp.update("agent_thought_chunk", { content: text("Hm.")[0] }),
      chunk("ne"),
      acp.reply(1),
      chunk("Looking.", { messageId: "a" }),
      chunk("Two", { messageId: "b" }),
      acp.reply(2),
    ],
  ],
  [
    "ATIF",
    atif.document(
      [
        atif.prompt(0),
        atif.reply(1, { message: "Looking." }),
        atif.reply(2, { message: "One" }),
        atif.reply(3, { message: "A subagent's.", extra: { is_sidechain: true } }),
        atif.prompt(4),
        atif.call(5, "finish", { message: "Two" }, {}),
      ],
      { subagent_trajectories: [atif.document([atif.reply(6)], { trajectory_id: "sub" })] },
    ),
  ],
])("%s gives the main agent's last message of each turn", async (_, content) => {
  expect((await readOne(content)).lastMessages).toEqual(["One", "Two"]);
});

test("a subagent's own file adds none", async () => {
  const { lastMessages } = await readRun({
    main: [codex.meta("t"), rolled(1, "One")],
    sub: [codex.meta("u", { parent_thread_id: "t" }), rolled(2, "A subagent's.")],
  });
  expect(lastMessages).toEqual(["One"]);
});

test("rounds come in the order of time, and a session beside its printed output counts once", async () => {
  const { lastMessages } = await readRun({
    later: [says(20, "Two", { sessionId: "s2" })],
    printed: [claude.streamed(SESSION.slice(0, 4)), claude.result(3, { result: "One" })],
    session: SESSION,
  });
  expect(lastMessages).toEqual(["One", "Two", "Two"]);
});

test("only the last 10 are kept, each cut to 20,000 characters", async () => {
  const turns = Array.from({ length: 12 }, (_, turn) => [
    claude.prompt(2 * turn),
    says(2 * turn + 1, `${turn} `.padEnd(30_000, "x")),
  ]);
  const { lastMessages } = await readOne(turns);
  expect(lastMessages.map((each) => Number.parseInt(each, 10))).toEqual([2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
  expect(lastMessages[0]).toHaveLength(20_000);
});

test("a command with no transcript gives the end of what it printed in each round", async () => {
  using saved = savedFiles({
    "a.log": "",
    "a.trial/transcript/1/stdout.txt": `${"é".repeat(100_000)}\r\n\u001b[1mOne\u001b[0m\r\n`,
    "a.trial/transcript/2/stdout.txt": "Two\n",
    "a.trial/transcript/3/stderr.txt": "slow\n",
    "a.trial/transcript/10/stdout.txt": "Ten\n",
  });
  const [reader] = trialReaders([join(saved.folder, "a.log")], []);
  // Up to 500 characters of a word that was cut go too, as it may be half of a key.
  expect((await reader.files()).printed).toEqual([`${"é".repeat(19_496)}\nOne`, "Two", "Ten"]);
  expect(await reader.transcript(() => null)).toBeUndefined();
});
