import { expect, test } from "bun:test";
import { liveRun } from "../support/live.ts";
import { KEY, parallel } from "../support/parallel.ts";
import { scriptedModel } from "./support/model.ts";
import { CLAUDE, CODEX, settingOf } from "./support/peers.ts";

const brief = { objective: "Axle makers", signals: ["new plant"], geographies: ["Ohio"], target_results: 3 };
const found = { name: "Fenwick Axle", geography: "Ohio", claim: "It builds.", evidence_ids: ["row_1"] };

test.concurrent.each([CLAUDE, CODEX])("$name answers through the market search", async (peer) => {
  await using provider = parallel();
  using model = scriptedModel({
    "Who builds": [
      { server: "search", mcp: "discover", input: brief },
      { server: "search", mcp: "verify", input: { candidates: [found] } },
      {
        server: "search",
        mcp: "submit_report",
        input: { answer: "One.", candidates: [{ ...found, confidence: "low" }] },
      },
      { say: "Submitted." },
    ],
  });
  const { args, env } = settingOf(peer, model);
  const asks = { a: "Who builds?", b: "The sealed one", c: "The control" };
  const result = await liveRun(asks, ["--agent", peer.agent, ...args], { ...env, ...provider.env }).step(
    "--json",
  );
  expect(result.code, result.stderr).toBe(0);
  expect(result.json().capture).toMatchObject({
    spend: { audit: [{ ok: true }, { ok: true }], tokens: { total: model.tokens("Who builds") } },
    yield: { candidates: [{ name: "Fenwick Axle", status: "uncertain" }] },
    flags: [],
  });
  const sent = JSON.stringify(model.requests);
  expect(sent).toContain("Brightwell Batteries");
  for (const kept of [KEY, asks.b]) expect(sent).not.toContain(kept);
});
