import { expect, test } from "bun:test";
import { environmentError } from "../formats/error.ts";
import { runRounds } from "./rounds.ts";

test("a round whose sandbox dies is void, and what the agent spent in it still counts", async () => {
  const run = { startedAt: 0, endedAt: 40, tokens: { total: 900 }, costUsd: 0.5, contamination: [] };
  const setting = {
    agent: { run: async () => run },
    slot: { arm: {} },
    signal: new AbortController().signal,
  };
  const outcome = await runRounds(setting, {
    async stage(work) {
      await work("Build it.");
      throw environmentError("unwritable_log", "The disk is full.", "Make room.");
    },
  });
  expect(outcome).toMatchObject({
    status: "void",
    reason: "The disk is full.",
    tokens: 900,
    costUsd: 0.5,
    agentMs: 40,
  });
});
