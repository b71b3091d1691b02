import { describe, expect, test } from "bun:test";
import { atif, claude, readOne, turns } from "./support/transcripts.ts";

const iteration = (type, input_tokens, output_tokens, model) => ({
  type,
  input_tokens,
  output_tokens,
  model,
});
const replyWith = (more) => {
  const reply = claude.reply(1);
  Object.assign(reply.message.usage, more);
  return reply;
};
const own = { ...claude.reply(1).message.usage, type: "message" };
const ADVISED = [own, iteration("advisor_message", 4000, 300, "wise")];

describe("requests that Claude's API makes on the side", () => {
  test.each([
    ["none", [own], 1000],
    ["an advisor", ADVISED, 5300],
    ["an advisor, listed alone", ADVISED.slice(1), 5300],
    ["a compaction", [iteration("compaction", 2000, 100), own], 3100],
    ["a model that declined", [iteration("message", 900, 0), { ...own, type: "fallback_message" }], 1900],
  ])("count once: %s", async (_name, iterations, total) => {
    const reply = replyWith({ iterations });
    const { tokens } = await readOne([claude.prompt(0), claude.reply(1), reply, reply]);
    expect(tokens).toMatchObject({ total, lowerBound: false });
  });

  test("are not added to a total that has them", async () => {
    const state = claude.costState(1);
    state.modelUsage.wise = { inputTokens: 4000, outputTokens: 300 };
    expect(await readOne([replyWith({ iterations: ADVISED }), state])).toMatchObject({
      tokens: { total: 5300 },
      files: [{ models: ["m", "wise"] }],
    });
  });

  test("count in ATIF, whose total leaves them out", async () => {
    const step = atif.reply(1);
    step.metrics.extra.iterations = ADVISED;
    expect((await readOne(atif.document([step], atif.totals(1)))).tokens.total).toBe(5300);
  });
});

describe("usage that a converter repeats on each step of a request", () => {
  const step = (seconds, prompt_tokens, completion_tokens, extra) =>
    atif.reply(seconds, { metrics: { prompt_tokens, completion_tokens, cost_usd: 0.5 }, extra });
  const steps = (ids = []) => [step(1, 100, 10, ids[0]), step(2, 100, 10, ids[1]), step(3, 200, 20, ids[2])];
  const totals = (total_prompt_tokens, total_completion_tokens, total_cost_usd) => ({
    final_metrics: { total_prompt_tokens, total_completion_tokens, total_cost_usd },
  });
  const named = (...ids) => ids.map((requestId) => ({ requestId }));
  const CLAUDE = { agent: { name: "claude-code", version: "2" } };

  test.each([
    ["Claude Code's", steps(), { ...CLAUDE, ...totals(400, 40, 1.5) }, 330, 1],
    ["Claude Code's, as its output grows", [step(0, 100, 1), ...steps()], CLAUDE, 330, 1],
    ["by the request's id", steps(named("a", "a", "b")), totals(400, 40), 330, 1],
    ["by a total that has it once", steps(), totals(300, 30, 0.9), 330, 0.9],
    ["but not two requests that are equal", steps(named("a", "b", "c")), CLAUDE, 440, 1.5],
  ])("counts once: %s", async (_name, list, more, total, costUsd) => {
    expect(await readOne(atif.document(list, more))).toMatchObject({
      tokens: { total, lowerBound: false },
      costUsd,
      warnings: [],
    });
  });

  test("is named where nothing decides it", async () => {
    expect(await readOne(atif.document(steps()))).toMatchObject({
      tokens: { total: 440 },
      warnings: [expect.stringContaining("The input of 1 step equals")],
    });
  });
});

test("cache writes that an ATIF file leaves out of its input are added", async () => {
  const step = atif.reply(1);
  step.metrics.prompt_tokens = 810;
  const { tokens } = await readOne(atif.document([step], atif.totals(1, { total_prompt_tokens: 810 })));
  expect(tokens).toEqual({ ...turns(1), input: 10, total: 910 });
});

describe("another agent's file in a borrowed shape", () => {
  const init = { type: "system", subtype: "init", session_id: "s" };
  test.each([
    [
      "Qwen Code",
      [{ type: "user", parentUuid: null, sessionId: "s", message: { parts: [{ text: "Go." }] } }],
    ],
    ["Qwen Code", [{ ...init, qwen_code_version: "1" }, claude.result(1)]],
    ["Qwen Code", { sessionId: "s", projectHash: "h", messages: [{ id: "1", type: "qwen", content: "" }] }],
    ["Amp", [{ ...init, session_id: "T-1" }]],
    ["Factory's Droid", [init, { type: "completion", finalText: "Done." }]],
  ])("is refused by name: %s", async (agent, content) => {
    await expect(readOne(content)).rejects.toThrow(`was written by ${agent}`);
  });

  test("has its cache counted once, where its own total shows that the input holds it", async () => {
    const { tokens } = await readOne([replyWith({ input_tokens: 950, total_tokens: 1000 })]);
    expect(tokens).toEqual(turns(1));
  });
});
